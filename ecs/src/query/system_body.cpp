#include "query/system_body.hpp"

#include <cstring>
#include <new>

namespace orrery::detail {

SystemBody::SystemBody(const CallableInfo& info, void* function, Signature& signature)
    : info_(info),
      params_(info.params, signature),
      function_(operator new(info.size, std::align_val_t{info.alignment})) {
  if (info.move == nullptr) {
    std::memcpy(function_, function, info.size);
    return;
  }
  try {
    info.move(function_, function);
  } catch (...) {
    operator delete(function_, std::align_val_t{info.alignment});
    throw;
  }
}

SystemBody::~SystemBody() {
  if (info_.destroy != nullptr) info_.destroy(function_);
  operator delete(function_, std::align_val_t{info_.alignment});
}

}  // namespace orrery::detail

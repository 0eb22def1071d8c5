#include "orrery/detail/bound_params.hpp"

#include <algorithm>

#include "query/scratch.hpp"

namespace orrery::detail {

// Once this constructor has run, a parameter that throws leaves the destructor to free the others.
BoundParams::BoundParams(const ParamInfo* const* infos) : infos_(infos) {
  std::size_t count = 0;
  for (; infos[count] != nullptr; ++count) column_count_ += infos[count]->columns;
  states_.reserve(count);
  memory_.reserve(count);
}

BoundParams::BoundParams(const ParamInfo* const* infos, Signature& signature) : BoundParams(infos) {
  for (; *infos != nullptr; ++infos) {
    const ParamInfo& info = **infos;
    const bool typed = info.construct == nullptr;
    void* const memory = memory_.emplace_back(operator new(typed ? sizeof(BoundType) : info.size));
    states_.push_back(typed ? new (memory) BoundType(signature, info.use)
                            : info.construct(memory, signature));
  }
}

BoundParams::~BoundParams() {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (infos_[i]->destroy != nullptr) infos_[i]->destroy(*states_[i]);
  }
  for (void* memory : memory_) operator delete(memory);
}

bool BoundParams::prepares() const {
  return std::any_of(infos_, infos_ + states_.size(),
                     [](const ParamInfo* info) { return info->prepare != nullptr; });
}

void BoundParams::prepare(const IterContext& iter, std::size_t jobs) const {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (infos_[i]->prepare != nullptr) infos_[i]->prepare(*states_[i], iter, jobs);
  }
}

void BoundParams::finish() const {
  for (std::size_t i = 0; i < states_.size(); ++i) {
    if (infos_[i]->finish != nullptr) infos_[i]->finish(*states_[i]);
  }
}

bool BoundParams::locate(const IterContext& iter, void** columns) const {
  bool tracked = false;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    const ParamInfo& info = *infos_[i];
    if (info.columns == 0) continue;
    info.locate(*states_[i], iter, columns);
    columns += info.columns;
    tracked = tracked || (info.has_change_ticks && columns[-1] != nullptr);
  }
  return tracked;
}

void BoundParams::locate_job(IterContext& iter) const {
  void** columns = iter.scratch->column_pointers(column_count_);
  iter.columns = columns;
  iter.mode = iter.digests ? LoopMode::digested : LoopMode::untracked;
  if (!locate(iter, columns)) return;
  iter.mode = LoopMode::tracked;
  const std::size_t rows = iter.chunk->capacity;
  for (std::size_t i = 0; i < states_.size(); ++i) {
    columns += infos_[i]->columns;
    if (!infos_[i]->has_change_ticks || columns[-1] != nullptr) continue;
    columns[-1] = iter.scratch->dummy_change_ticks(states_.size() * rows) + i * rows;
  }
}

}  // namespace orrery::detail

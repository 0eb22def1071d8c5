#include "grpc/exchange_service.hpp"

namespace orrery::server {

Route exchange_route(std::function<Status()> admit, AcceptLink accept) {
  return {.service = "orrery.v1.ExchangeService",
          .method = "Exchange",
          .label = "Exchange",
          .type = CallType::bidirectional,
          .admit = std::move(admit),
          .serve = serve_links(std::move(accept))};
}

}  // namespace orrery::server

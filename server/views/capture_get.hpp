#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "views/read_context.hpp"

namespace orrery::server {

struct GetRead {
  std::vector<Entity> entities;
  /// The components and relations to send, or none for all.
  std::vector<ComponentFields> projection;
  std::vector<ComponentFields> resources;
};

struct GetCopy {
  /// Some fields of one component, relation or resource.
  struct ValueCopy {
    std::shared_ptr<const ComponentFields> named;
    std::vector<Scalar> values;
    /// Only a relation has one.
    Entity target;
  };

  struct EntityCopy {
    Entity entity;
    std::vector<ValueCopy> values;
  };

  std::vector<EntityCopy> entities;
  std::vector<ValueCopy> resources;
  Lease lease;
};

/// Returns nullopt if the read has to wait. Either step throws as soon as the copy is clearly too
/// large for a response.
std::optional<Deferred<GetCopy>> capture_get(const ReadContext& context,
                                             const std::shared_ptr<const GetRead>& read);
/// Makes that test again, and measures compound values, which takes too long for the tick thread.
void require_fit(const GetCopy& copy);

}  // namespace orrery::server

#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <optional>
#include <orrery/host/assets.hpp>
#include <orrery/patch.hpp>
#include <orrery/receipt.hpp>
#include <orrery/selector.hpp>
#include <orrery/timer.hpp>
#include <string>
#include <variant>
#include <vector>

#include "base/status.hpp"
#include "state/amendment.hpp"
#include "state/emit_layout.hpp"
#include "state/stamp.hpp"
#include "state/value_edit.hpp"

// Writes as they are once decoded: every name is resolved and every value fits. What is left to
// check depends on the state of the world.

namespace orrery::server {

/// A relation without its source entity.
struct RelationValue {
  Entity target;
  Value value;
};

struct SpawnWrite {
  std::size_t count = 0;
  std::vector<Patch> components;
  std::vector<RelationValue> relations;
  /// An estimate of what it stores.
  std::uint64_t bytes = 0;
};

struct DespawnWrite {
  /// If set, it selects the entities, and `entities` is ignored.
  std::optional<Selector> selector;
  std::vector<Entity> entities;
  bool ignore_missing = false;
};

struct UpdateWrite {
  std::vector<Entity> entities;
  std::vector<Comparison> expect;
  std::vector<Amendment> amend;
  std::vector<const Type*> remove;
  std::vector<Term> unrelate;
  std::vector<Patch> set;
  std::vector<RelationValue> relate;
  std::vector<Patch> resources;
  /// An estimate of what it stores.
  std::uint64_t bytes = 0;
  /// The changes that depend on the stored values, by type. Each belongs to a patch in `set` or
  /// `resources`, and comes after it.
  std::vector<FieldEdit> edits;
  ValueBudget edit_budget;
};

struct Input {
  Value value;
  Entity sender;
};

struct EmitWrite {
  /// The inputs that are well formed, in order of arrival.
  std::vector<Input> inputs;
  EmitLayout layout;
  /// The memory that the inputs take until a tick has read them.
  std::uint64_t queue_bytes = 0;
  bool skip_verdicts = false;
};

struct EnableSystemWrite {
  std::string system;
  bool enabled = true;
};

/// It names either a type or a sender.
struct AllowInputWrite {
  std::string type;
  Entity sender;
};

struct CancelTimerWrite {
  TimerId timer;
};

struct PushAssetWrite {
  std::string name;
  std::shared_ptr<const std::string> content;
  std::string digest;
  /// The digest of the asset's file at the time, or empty if it could not be read.
  std::string file_digest;
  /// What the parsers made of the content, or null if they have yet to run. Applying the write
  /// leaves the values that it replaced here.
  std::shared_ptr<host::ParsedAsset> values;
};

/// Tells a retry from a different request under the same id.
using Fingerprint = std::array<std::uint64_t, 2>;

/// A write as the journal stores it: the client's encoded request, without its options.
struct Request {
  /// Journals hold these numbers.
  enum class Method {
    spawn = 1,
    despawn,
    update,
    emit,
    define_type,
    set_system_enabled,
    allow_input,
    push_asset,
    cancel_timer
  };

  Method method;
  std::string message;
  std::string id;
  Fingerprint fingerprint{};
  /// Only a PushAsset has one. See PushAssetWrite.
  std::string file_digest{};
  /// Only an Emit has any. A replay could not find them again, since it applies no limits.
  std::vector<InvalidInputs> invalid{};
};

/// A decoded write, with its options.
struct Write {
  using Action = std::variant<SpawnWrite, DespawnWrite, UpdateWrite, EmitWrite, Schema,
                              EnableSystemWrite, AllowInputWrite, PushAssetWrite, CancelTimerWrite>;

  Action action;
  /// Empty if the client gave no id.
  std::string request_id;
  Fingerprint fingerprint{};
  /// The timeline that the client expects, or 0 for any.
  std::uint64_t timeline = 0;
  bool skip_sync = false;
  /// Why the action could not be decoded. The write may still be a retry of one that could be.
  std::optional<Status> error;
  /// Null if there is no journal.
  std::shared_ptr<const Request> request;
};

/// The result of a write, from which its response is encoded.
struct Outcome {
  Stamp stamp;
  std::vector<Entity> spawned;
  std::uint64_t despawned = 0;
  /// One for each input that was queued.
  std::vector<Verdict> verdicts;
  EmitLayout layout;
  /// The verdicts as an encoded EmitResponse. It replaces `verdicts` and `layout` for a retry.
  std::string encoded_verdicts;
};

/// Identifies a write that has been applied: the revision that it made.
using WriteId = std::uint64_t;

}  // namespace orrery::server

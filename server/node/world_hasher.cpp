#include "node/world_hasher.hpp"

#include <algorithm>
#include <orrery/host/partial_hash.hpp>

#include "views/column_batch.hpp"
#include "views/table_copy.hpp"

namespace orrery::server {
namespace {

/// The table components whose fields are all plain, and all the rows.
struct PlainColumns {
  explicit PlainColumns(const StateMachine& state)
      : matches(find_matches(state, host::CompiledQuery(state.world(), {}))) {
    for (const Type* type : state.world().types()) {
      if (type->kind() != Kind::component) continue;
      ComponentFields all = all_fields_of(*type);
      if (!std::ranges::all_of(all.fields, is_batched)) continue;
      types.push_back(type);
      projection.push_back(std::move(all));
    }
    bytes = TableCopy::buffer_bytes(matches, projection);
  }

  Matches matches;
  std::vector<const Type*> types;
  std::vector<ComponentFields> projection;
  std::size_t bytes = 0;
};

std::uint64_t finish_hash(host::PartialHash hash, const TableCopy& copy) {
  for (const TableCopy::Segment& segment : copy.segments()) {
    hash.add_entities(segment.entities);
    for (const TableCopy::Part& part : segment.parts) {
      hash.add_component(*part.named->type, segment.entities, part.cells);
    }
  }
  return hash.finish();
}

}  // namespace

void WorldHasher::request(Done done) {
  if (state_.world().size() < min_copied_rows) {
    return done({}, state_.stamp(), state_.world().hash());
  }
  waiting_.push_back(std::move(done));
  if (!busy_) begin();
}

void WorldHasher::begin() {
  busy_ = true;
  attempt([&] {
    read_threads_([this, bytes = PlainColumns(state_).bytes] {
      attempt([&] {
        const auto memory = std::make_shared<host::Image>();
        memory->reserve(bytes);
        tick_thread_([this, memory] { attempt([&] { capture(memory); }); });
      });
    });
  });
}

void WorldHasher::capture(const std::shared_ptr<host::Image>& memory) {
  in_progress_ = std::exchange(waiting_, {});
  PlainColumns plain(state_);
  const host::PartialHash rest(state_.world(), plain.types,
                               std::bind_front(&StateMachine::parallel_for, &state_));
  auto copy = std::make_shared<const TableCopy>(
      state_, plain.matches, std::move(plain.projection),
      CopyBuffers::Buffer(memory, memory->extend(plain.bytes)), responses_);
  read_threads_([this, rest, copy = std::move(copy), stamp = state_.stamp()]() mutable {
    attempt([&] {
      const std::uint64_t hash = finish_hash(rest, *std::exchange(copy, nullptr));
      tick_thread_([this, stamp, hash] { finish({}, stamp, hash); });
    });
  });
}

void WorldHasher::attempt(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::exception&) {
    tick_thread_([this] { hash_in_place(); });
  }
}

void WorldHasher::hash_in_place() {
  std::ranges::move(std::exchange(waiting_, {}), std::back_inserter(in_progress_));
  Status status;
  std::uint64_t hash = 0;
  try {
    hash = state_.world().hash();
  } catch (const std::exception&) {
    status = current_status();
  }
  finish(status, state_.stamp(), hash);
}

void WorldHasher::finish(const Status& status, const Stamp& stamp, std::uint64_t hash) {
  busy_ = false;
  for (const Done& done : std::exchange(in_progress_, {})) done(status, stamp, hash);
  if (!waiting_.empty()) begin();
}

}  // namespace orrery::server

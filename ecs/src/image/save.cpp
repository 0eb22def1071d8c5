#include <algorithm>
#include <ranges>
#include <unordered_map>

#include "image/message_image.hpp"
#include "image/query_cursors.hpp"
#include "image/timer_image.hpp"
#include "image/writer.hpp"
#include "schedule/app_state.hpp"
#include "schema/component_ref_fields.hpp"

namespace orrery::detail {
namespace {

/// A block is small enough that its records stay in the cache from one column to the next.
constexpr std::size_t rows_per_block = 1024;

/// Writes an app's image. docs/formats.md gives the sections, which restore.cpp reads in the same
/// order.
class Saver {
 public:
  Saver(const AppState& state, std::span<const Receipt> held, ImageWriter& out)
      : state_(state), core_(state.core), storage_(core_.storage), held_(held), out_(out) {
    core_.mutations.require_idle("save the world");
    for (const Receipt& receipt : held) {
      receipt_numbers_.emplace(&ReceiptState::of(receipt), receipt_numbers_.size());
    }
  }

  void save() {
    save_counts();
    save_plugins();
    save_types();
    save_query_cursors(core_, out_);
    save_slots();
    out_.count(storage_.archetypes.all().size());
    for (const auto& archetype : storage_.archetypes.all()) save_archetype(*archetype);
    out_.count(held_.size());
    for (const Receipt& receipt : held_) save_verdict(receipt.verdict());
    for (const Type* type : core_.registry.types()) save_values(*type);
    save_queued_commands();
    save_timers(core_, out_);
    save_messages(core_, out_);
    save_systems();
    const std::vector<std::string> observers = core_.observers.subscribed_by_game_code();
    out_.count(observers.size());
    for (const std::string& name : observers) out_.text(name);
    out_.count(core_.observers.unsubscribed().size());
    for (const auto& [name, number] : core_.observers.unsubscribed()) {
      out_.text(name);
      out_.put(number);
    }
  }

 private:
  void save_counts() {
    const Schedule::TimeOrigin& time_origin = state_.schedule.time_origin();
    const EventCounts& events = core_.events.counts();
    out_.put(core_.tick.number);
    out_.put(state_.system_registry.tick_rate());
    out_.put(time_origin.tick);
    out_.put(time_origin.time);
    for (const std::uint64_t count :
         {events.emitted, events.cancelled, events.dropped, core_.mutations.playback().skipped,
          core_.reporter.observer_failures}) {
      out_.put(count);
    }
    out_.put(storage_.clock.now());
    out_.put(core_.placeholders_used);
    out_.put(core_.tick.wall_time);
    out_.put(core_.secret);
  }

  void save_plugins() {
    out_.count(state_.plugins.size());
    for (const PluginState& plugin : state_.plugins) {
      out_.text(plugin.name);
      out_.text(plugin.version);
    }
  }

  /// Returns a flag for each type id, which says whether the image will hold any value of the type.
  [[nodiscard]] std::vector<std::uint8_t> types_with_values() const {
    std::vector<std::uint8_t> has_values;
    for (const Type* type : core_.registry.types())
      has_values.push_back(has_records(*type) ? 1 : 0);
    for (const auto& archetype : storage_.archetypes.all()) {
      if (archetype->chunks().empty()) continue;
      for (const Type* type : archetype->types()) has_values[type->id()] = 1;
    }
    CommandBuffer& queued = core_.mutations.observer_queue().buffer;
    for (const Command& command : queued.commands()) {
      for (const ComponentRef& ref : queued.refs(command)) has_values[ref.type->id()] = 1;
    }
    flag_types_in_messages(core_, has_values);
    return has_values;
  }

  [[nodiscard]] bool has_records(const Type& type) const {
    if (is_sparse(type)) return storage_.sparse(type).size() != 0;
    if (is_relation(type)) return storage_.relations(type).size() != 0;
    if (is_resource(type))
      return !type.layout().equal(storage_.resource(type), type.layout().defaults());
    if (!is_message(type)) return false;
    EventQueue& queue = core_.events.of(type);
    return queue.writable().size() + queue.max_unread() + storage_.timers.count(type) != 0;
  }

  void save_types() {
    const std::vector<std::uint8_t> has_values = types_with_values();
    out_.count(core_.registry.types().size());
    for (const Type* type : core_.registry.types()) {
      out_.text(type->name());
      out_.put(type->kind());
      out_.fields(type->schema().fields);
      out_.put(type->schema().cascade);
      out_.fields(type->schema().reply_fields);
      out_.text(type->plugin());
      out_.put(has_values[type->id()]);
    }
  }

  void save_slots() {
    const EntityIndex& entities = storage_.entities;
    out_.put(entities.slot_count());
    out_.count(entities.free_slots().size());
    out_.column(entities.free_slots(),
                [&](std::uint32_t index) { return entities.handle_at(index); });
  }

  void save_archetype(const Archetype& archetype) {
    out_.count(archetype.types().size());
    for (const Type* type : archetype.types()) out_.type(*type);
    out_.count(archetype.tracked_changes().size());
    for (const TrackedChange change : archetype.tracked_changes()) {
      out_.type(*change.type);
      out_.put(change.kind);
    }
    for (const auto& chunk : archetype.chunks()) {
      const std::size_t rows = chunk->size;
      out_.count(rows);
      out_.borrow(chunk->entities(), rows * sizeof(Entity));
      for (const Type* type : archetype.types()) {
        for (const FieldLayout& field : type->layout().fields()) {
          out_.cells(field, chunk->cells(*type, field, 0), rows);
        }
      }
      for (const auto& change_ticks : chunk->change_ticks) {
        out_.borrow(change_ticks->rows.data(), rows * sizeof(std::uint32_t));
        out_.put(change_ticks->newest());
      }
    }
    out_.count(0);
  }

  /// Writes the items that `each(visit)` yields, in blocks. A block holds its item count, the
  /// output of `write_leading_columns(items)`, and a column for each field of `record_of(item)`.
  template <class Item, class Each, class WriteLeadingColumns, class RecordOf>
  void save_blocks(const Type& type, Each each, WriteLeadingColumns write_leading_columns,
                   RecordOf record_of) {
    std::vector<Item> items;
    std::vector<const void*> records;
    const auto flush = [&] {
      out_.count(items.size());
      write_leading_columns(items);
      out_.records(type, records);
      items.clear();
      records.clear();
    };
    each([&](Item item) {
      items.push_back(item);
      records.push_back(std::invoke(record_of, item));
      if (items.size() == rows_per_block) flush();
    });
    if (!items.empty()) flush();
    out_.count(0);
  }

  void save_values(const Type& type) {
    if (is_sparse(type)) save_sparse(storage_.sparse(type));
    if (is_relation(type)) save_links(storage_.relations(type));
    if (is_resource(type)) out_.records(type, {{storage_.resource(type)}});
    if (is_message(type)) save_events(type, core_.events.of(type));
  }

  void save_sparse(const SparseStore& store) {
    const auto each_alive = [&](auto visit) {
      store.each([&](SparseEntry& entry) {
        if (storage_.entities.alive(entry.owner)) visit(&entry);
      });
    };
    const auto write_leading_columns = [&](const auto& entries) {
      out_.column(entries, &SparseEntry::owner);
      out_.column(entries, &SparseEntry::added);
      out_.column(entries, &SparseEntry::changed);
    };
    save_blocks<SparseEntry*>(store.type(), each_alive, write_leading_columns,
                              &SparseEntry::record);
  }

  void save_links(const RelationStore& store) {
    const auto each = [&](auto visit) { store.each([&](RelationEntry& link) { visit(&link); }); };
    const auto write_leading_columns = [&](const auto& links) {
      out_.column(links, &RelationEntry::source);
      out_.column(links, &RelationEntry::target);
      out_.column(links, &RelationEntry::number);
    };
    save_blocks<RelationEntry*>(store.type(), each, write_leading_columns, &RelationEntry::record);
  }

  template <class WriteLeadingColumns>
  void save_batch(const Type& type, const EventBatch& batch, std::size_t first,
                  WriteLeadingColumns write_leading_columns) {
    const auto each = [&](auto visit) {
      for (std::size_t index = first; index < batch.size(); ++index) visit(index);
    };
    save_blocks<std::size_t>(type, each, write_leading_columns,
                             [&](std::size_t i) { return batch.record(i); });
  }

  /// A reply is saved with its own fields, since a migration must not change what was answered.
  void save_verdict(const std::optional<Verdict>& verdict) {
    out_.put(verdict ? verdict->outcome : Verdict::Outcome{});
    if (!verdict) return;
    out_.text(verdict->reason);
    out_.put(verdict->reply.has_value());
    if (!verdict->reply) return;
    const Type& type = verdict->reply->type();
    out_.text(type.name());
    out_.fields(type.schema().fields);
    out_.records(type, {{verdict->reply->record()}});
  }

  /// Writes each member of the origins, and the numbers of the receipts.
  void save_origins(EventBatch& batch, const std::vector<std::size_t>& indices) {
    out_.column(indices, [&](std::size_t index) { return batch.origin(index).sender; });
    out_.column(indices, [&](std::size_t index) { return batch.origin(index).cause; });
    out_.column(indices, [&](std::size_t index) { return batch.origin(index).arrival; });
    out_.column(indices, [&](std::size_t index) { return batch.origin(index).timer; });
    out_.column(indices, [&](std::size_t index) -> std::uint32_t {
      const EventBatch::Tracked* const tracked = batch.find_tracked(index);
      if (tracked == nullptr) return 0;
      const auto held = receipt_numbers_.find(tracked->receipt.get());
      return held == receipt_numbers_.end() ? 1 : 2 + held->second;
    });
  }

  void save_events(const Type& type, EventQueue& queue) {
    EventBatch& read = queue.readable();
    save_batch(type, read, read.size() - queue.max_unread(), [&](const auto& indices) {
      out_.column(indices,
                  [&](std::size_t i) { return read.rejection(i).value_or(Verdict::Outcome{}); });
      for (const std::size_t index : indices) out_.text(read.reason(index));
      save_origins(read, indices);
    });
    EventBatch& written = queue.writable();
    save_batch(type, written, 0, [&](const auto& indices) { save_origins(written, indices); });
  }

  void save_ref(const ComponentRef& ref) {
    out_.type(*ref.type);
    const bool has_value = ref.patch != nullptr || ref.record != nullptr;
    out_.put(has_value);
    if (!has_value) return;
    std::vector<std::uint8_t> given(ref.type->fields().size(), ref.patch == nullptr ? 1 : 0);
    if (ref.patch != nullptr) {
      for (const Patch::Entry& entry : ref.patch->entries()) given[entry.field] = 1;
    }
    Value value(*ref.type);
    assign_to_record(value.record(), ref);
    out_.column(given, std::identity{});
    out_.records(*ref.type, {{value.record()}});
  }

  void save_queued_commands() {
    auto& [buffer, ranges] = core_.mutations.observer_queue();
    out_.count(buffer.commands().size());
    std::size_t range = 0;
    for (std::size_t i = 0; i < buffer.commands().size(); ++i) {
      while (range + 1 < ranges.size() && ranges[range + 1].first <= i) ++range;
      const Command& command = buffer.commands()[i];
      out_.text(*ranges[range].second);
      out_.put(command.op);
      out_.put(command.entity);
      out_.put(command.target);
      out_.count(command.ref_count);
      for (const ComponentRef& ref : buffer.refs(command)) save_ref(ref);
    }
  }

  void save_systems() {
    out_.count(state_.system_registry.systems().size());
    for (const auto& system : state_.system_registry.systems()) {
      out_.text(system->name);
      out_.put(system->enabled);
      out_.put(system->failures);
      out_.text(system->last_failure);
      out_.put(system->cursor ? *system->cursor : 0);
      out_.count(system->signature.event_readers.size());
      for (const auto& reader : system->signature.event_readers) {
        out_.type(reader->queue->type());
        out_.put(reader->queue->unread(*reader));
      }
    }
  }

  const AppState& state_;
  WorldCore& core_;
  const Storage& storage_;
  std::span<const Receipt> held_;
  ImageWriter& out_;
  std::unordered_map<const ReceiptState*, std::uint32_t> receipt_numbers_;
};

}  // namespace
}  // namespace orrery::detail

namespace orrery::host {

using namespace detail;

std::size_t estimate_image_bytes(const App& app) {
  const WorldCore& core = AppState::of(app).core;
  const Storage& storage = core.storage;
  std::size_t bytes = (64 << 10) + storage.entities.free_slots().size() * sizeof(Entity);
  for (const auto& archetype : storage.archetypes.all()) {
    const std::size_t row_bytes =
        archetype->row_bytes() + archetype->tracked_changes().size() * sizeof(std::uint32_t);
    for (const auto& chunk : archetype->chunks()) bytes += chunk->size * row_bytes;
  }
  for (const Type* type : core.registry.types()) {
    const std::size_t row_bytes = type->layout().row_bytes();
    if (is_sparse(*type)) bytes += storage.sparse(*type).size() * (16 + row_bytes);
    if (is_relation(*type)) bytes += storage.relations(*type).size() * (24 + row_bytes);
    bytes += storage.timers.count(*type) * (32 + row_bytes);
  }
  for (const auto& [world, queue] : core.outbox.queues()) bytes += queue.bytes;
  return bytes;
}

void save_image(App& app, std::span<const Receipt> held, Image& image) {
  AppState& state = AppState::of(app);
  ImageWriter out(image);
  Saver(state, held, out).save();
  out.copy_borrowed(state.schedule);
}

BorrowedImage borrow_image(const App& app, std::span<const Receipt> held) {
  BorrowedImage image;
  ImageWriter out(image);
  Saver(AppState::of(app), held, out).save();
  image.pieces = out.pieces();
  return image;
}

}  // namespace orrery::host

#include "storage/archetype_graph.hpp"

#include <algorithm>

#include "schema/kinds.hpp"

namespace orrery::detail {

Archetype& ArchetypeGraph::with(Archetype* from, std::span<const ComponentRef> refs) {
  type_list_.clear();
  for (const ComponentRef& ref : refs) {
    if (is_table(*ref.type) && (from == nullptr || !from->has(*ref.type))) {
      type_list_.push_back(ref.type);
    }
  }
  if (from == nullptr) return find_or_create();
  if (type_list_.empty()) return *from;
  if (type_list_.size() == 1) return *edge(*from, *type_list_[0]).to;
  for (const Type* type : from->types()) type_list_.push_back(type);
  return find_or_create();
}

const ArchetypeEdge& ArchetypeGraph::add_edge(Archetype& from, const Type& type) {
  type_list_.assign(from.types().begin(), from.types().end());
  if (std::erase(type_list_, &type) == 0) type_list_.push_back(&type);
  Archetype& to = find_or_create();
  if (from.edges.size() <= type.id()) from.edges.resize(type.id() + 1);
  if (from.edges[type.id()]) return *from.edges[type.id()];
  from.edges[type.id()] = std::make_unique<ArchetypeEdge>(
      ArchetypeEdge{&to, to.column_offset_of(type), &from.copier_to(to)});
  return *from.edges[type.id()];
}

Archetype& ArchetypeGraph::find_or_create() {
  if (type_list_ == last_list_ && last_found_ != nullptr && last_found_->listing != 0) {
    return *last_found_;
  }
  last_found_ = nullptr;
  last_list_ = type_list_;
  std::ranges::sort(type_list_, {}, &Type::id);
  type_list_.erase(std::unique(type_list_.begin(), type_list_.end()), type_list_.end());
  Archetype*& known = by_type_list_[type_list_];
  if (known == nullptr) {
    known = all_.emplace_back(std::make_unique<Archetype>(type_list_, arena_, pages_, chunk_bytes_))
                .get();
    for (const TrackedChange change : tracked_changes_) known->track(change);
  } else if (known->listing == 0) {
    const auto kept = std::ranges::find(unlisted_, known, &std::unique_ptr<Archetype>::get);
    all_.push_back(std::move(*kept));
    unlisted_.erase(kept);
  }
  if (known->listing == 0) known->listing = ++listings_;
  last_found_ = known;
  return *known;
}

void ArchetypeGraph::unlist_from(std::size_t count) {
  for (; all_.size() > count; all_.pop_back()) {
    unlisted_.emplace_back(std::move(all_.back()))->listing = 0;
  }
}

void ArchetypeGraph::track(TrackedChange change) {
  if (tracks(change)) return;
  tracked_changes_.push_back(change);
  for (const auto& [types, archetype] : by_type_list_) archetype->track(change);
}

}  // namespace orrery::detail

#include "storage/archetypes.hpp"

#include <algorithm>

#include "schema/kinds.hpp"

namespace orrery::detail {

Archetype& Archetypes::with(Archetype* from, std::span<const Part> parts) {
  signature_.clear();
  for (const Part& part : parts) {
    if (is_table(*part.type) && (from == nullptr || !from->has(*part.type))) {
      signature_.push_back(part.type);
    }
  }
  if (from == nullptr) return of_signature();
  if (signature_.empty()) return *from;
  if (signature_.size() == 1) return *transition(*from, *signature_[0]).to;
  signature_.insert(signature_.end(), from->types().begin(), from->types().end());
  return of_signature();
}

const Transition& Archetypes::add_transition(Archetype& from, const Type& type) {
  signature_.assign(from.types().begin(), from.types().end());
  if (std::erase(signature_, &type) == 0) signature_.push_back(&type);
  Archetype& to = of_signature();
  if (from.transitions.size() <= type.id()) from.transitions.resize(type.id() + 1);
  from.transitions[type.id()] =
      std::make_unique<Transition>(Transition{&to, to.prefix_of(type), from.copier_to(to)});
  return *from.transitions[type.id()];
}

Archetype& Archetypes::of_signature() {
  std::ranges::sort(signature_, {}, &Type::id);
  signature_.erase(std::unique(signature_.begin(), signature_.end()), signature_.end());
  Archetype*& known = by_signature_[signature_];
  if (known == nullptr) {
    known = all_.emplace_back(std::make_unique<Archetype>(signature_, arena_, pages_, chunk_bytes_))
                .get();
    for (const Track track : tracks_) known->add_track(track);
  }
  return *known;
}

void Archetypes::track(Track track) {
  if (std::ranges::find(tracks_, track) != tracks_.end()) return;
  tracks_.push_back(track);
  for (const auto& archetype : all_) archetype->add_track(track);
}

}  // namespace orrery::detail

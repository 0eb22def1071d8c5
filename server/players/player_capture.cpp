#include "players/player_capture.hpp"

#include <algorithm>

namespace orrery::server {
namespace {

/// Encoding an entity for everybody pays once this many players see it, on average.
constexpr std::size_t min_viewers_to_share = 2;

ComponentFields shown_fields(const host::ShownType& shown) {
  ComponentFields named{shown.type};
  for (const host::ShownType::Field& field : shown.fields) {
    named.fields.push_back({shown.type, field.index});
  }
  return named;
}

Frame::Content view_of_entities(QueryRead read, std::vector<Entity> entities, std::string key,
                                std::vector<ComponentFields> resources = {}) {
  read.selector.entities = std::move(entities);
  View view{std::move(read), std::move(resources), std::move(key)};
  return {.open = {std::make_shared<const View>(std::move(view))}};
}

void materialize(PlayerFrame& frame, FrameCapture::PendingFrame& pending) try {
  if (!pending.failed) frame.materialize();
} catch (const std::exception&) {
  pending.failure = current_status();
  pending.failed = true;
}

}  // namespace

SharedRange::SharedRange(const PlayerSchema& schema, Frame::Content view,
                         std::span<const Entity> scanned)
    : content(std::move(view)), tables(schema, content.copy, Reach::nearby) {
  absl::flat_hash_map<std::uint64_t, SlotSource> sources(content.copy.matched);
  for (const ReplicaTable& table : tables.tables) {
    for (std::uint32_t row = 0; row < table.entities.size(); ++row) {
      sources[table.entities[row].id()] = {&table, nullptr, row, Reach::nearby};
    }
  }
  rows.reserve(scanned.size());
  for (const Entity entity : scanned) {
    const auto found = sources.find(entity.id());
    rows.push_back({entity, found == sources.end() ? SlotSource{} : found->second});
  }
}

SharedFrame::SharedFrame(std::shared_ptr<const PlayerSchema> given, std::uint64_t at,
                         Frame::Content own_view, Frame::Content everywhere_view)
    : schema(std::move(given)),
      tick(at),
      own_content(std::move(own_view)),
      everywhere_content(std::move(everywhere_view)),
      own(*schema, own_content.copy, Reach::own),
      everywhere(*schema, everywhere_content.copy, Reach::everywhere) {
  own_rows.reserve(own_content.copy.matched);
  for (const ReplicaTable& table : own.tables) {
    for (std::uint32_t row = 0; row < table.entities.size(); ++row) {
      own_rows[table.entities[row].id()] = {&table, row};
    }
  }
  for (const auto& resource : everywhere_content.resources) {
    resources.add(*schema, resource->tables[0], Reach::everywhere);
  }
}

PlayerCapture::PlayerCapture(const StateMachine& state, Budget& responses, CopyBuffers& buffers,
                             const Limits& limits, Metrics& metrics)
    : state_(state), capture_(state, responses, buffers, limits), visibility_(state, metrics) {}

void PlayerCapture::bind(std::shared_ptr<const PlayerSchema> schema) {
  rules_ = &host::player_rules(state_.game().app);
  schema_ = std::move(schema);
  own_read_ = read_for(Reach::own);
  nearby_read_ = read_for(Reach::nearby);
  everywhere_read_ = read_for(Reach::everywhere);
  for (const FieldRef& axis : rules_->axes) nearby_read_.implied.push_back(axis.type);
  resources_.clear();
  for (const host::ShownType& shown : rules_->shown) {
    if (shown.type->kind() == Kind::resource) resources_.push_back(shown_fields(shown));
  }
}

// Positions decide priority. A component that hides either says which entities to ask its rule
// about, or has no rule and keeps them out of the view.
QueryRead PlayerCapture::read_for(Reach reach) const {
  QueryRead read;
  for (std::size_t i = 0; i < rules_->shown.size(); ++i) {
    const Kind kind = schema_->types[i].type->kind();
    if (kind == Kind::resource || schema_->types[i].reach < reach) continue;
    auto& list = kind == Kind::relation ? read.relations : read.projection;
    list.push_back(shown_fields(rules_->shown[i]));
  }
  if (reach != Reach::everywhere) {
    for (const FieldRef& axis : rules_->axes) {
      merge_projection({{{axis.type, {axis}}}}, read.projection);
    }
  }
  if (reach != Reach::own) {
    for (const auto& [marker, unless] : rules_->hiding) {
      unless ? merge_projection({{{marker, {}}}}, read.projection)
             : read.selector.none_of.push_back({marker});
    }
  }
  return read;
}

std::shared_ptr<const View> PlayerCapture::nearby_view(Entity centre) const {
  const Region region{.axes = rules_->axes,
                      .sphere = {.radius = rules_->radius},
                      .follow = centre,
                      .nearest = rules_->nearest};
  return std::make_shared<const View>(View{.read = nearby_read_, .region = region});
}

std::vector<Entity> PlayerCapture::own_entities(Entity controlled) const {
  const World& world = state_.world();
  if (!world.alive(controlled)) return {};
  std::vector<Entity> own;
  if (rules_->ownership != nullptr) own = world.sources(controlled, *rules_->ownership);
  own.push_back(controlled);
  std::ranges::sort(own);
  return own;
}

std::vector<Entity> PlayerCapture::entities_shown_everywhere() const {
  std::vector<Entity> entities;
  for (const PlayerSchema::Replicated& shown : schema_->types) {
    if (shown.reach != Reach::everywhere || shown.type->kind() == Kind::resource) continue;
    std::ranges::copy(state_.world().select({{{shown.type}}}), std::back_inserter(entities));
  }
  return entities;
}

void PlayerCapture::find_rows_in_range(std::span<Viewer* const> viewers,
                                       const Frames& frames) const {
  const World& world = state_.world();
  std::vector<std::size_t> placed;
  std::vector<Entity> followed;
  for (std::size_t i = 0; i < viewers.size(); ++i) {
    const Entity entity = viewers[i]->entity;
    const auto has_axis = [&](const FieldRef& axis) { return world.has(entity, *axis.type); };
    if (!viewers[i]->view || !std::ranges::all_of(rules_->axes, has_axis)) continue;
    placed.push_back(i);
    followed.push_back(entity);
  }
  const auto centres = positions_of(world, rules_->axes, followed);
  state_.parallel_for(placed.size(), [&](std::size_t i) {
    const std::optional<Region>& region = viewers[placed[i]]->view->region;
    if (!region || !is_finite(centres[i])) return;
    frames[placed[i]]->rows_in_range = scan_.find(*region, centres[i]);
  });
}

std::unique_ptr<SharedRange> PlayerCapture::share_range(std::span<Viewer* const> viewers,
                                                        const Frames& frames, History& history) {
  if (rules_->axes.empty() || !scan_.assign(state_.world(), rules_->axes, nearby_read_.selector)) {
    return nullptr;
  }
  find_rows_in_range(viewers, frames);
  const std::span<const Entity> scanned = scan_.entities();
  std::array<bool, PositionScan::max_rows> is_seen{};
  std::size_t sightings = 0;
  for (const auto& frame : frames) {
    for (const PositionScan::Row row : frame->rows_in_range) is_seen[row] = true;
    sightings += frame->rows_in_range.size();
  }
  std::vector<Entity> seen;
  for (std::size_t row = 0; row < scanned.size(); ++row) {
    if (is_seen[row]) seen.push_back(scanned[row]);
  }
  const bool shares_changes = sightings >= min_viewers_to_share * seen.size();

  FrameCapture::PendingFrame pending;
  pending.frame.views.push_back(view_of_entities(nearby_read_, std::move(seen), "range"));
  capture_.capture({&pending, 1}, nullptr);
  if (pending.failed) return nullptr;
  auto range = std::make_unique<SharedRange>(*schema_, std::move(pending.frame.views[0]), scanned);
  if (shares_changes) {
    range->changes = std::make_shared<const SharedChanges>(*schema_, range->tables, range->rows,
                                                           history.lock().get());
  }
  history = range->changes;
  return range;
}

void PlayerCapture::take_nearby_views(std::span<FrameCapture::PendingFrame> pending,
                                      Frames& frames) {
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!pending[i].frame.views.empty()) frames[i]->nearby = std::move(pending[i].frame.views[0]);
  }
  if (visibility_.judges_nearby()) {
    state_.parallel_for(frames.size(), [&](std::size_t i) { materialize(*frames[i], pending[i]); });
  }
  for (std::size_t i = 0; i < frames.size(); ++i) {
    if (!pending[i].failed) continue;
    last_failure_ = pending[i].failure.message;
    frames[i] = nullptr;
  }
}

PlayerCapture::Frames PlayerCapture::capture(std::span<Viewer* const> viewers, History& history) {
  Frames frames;
  frames.reserve(viewers.size());
  std::vector<Entity> all_own;
  for (Viewer* viewer : viewers) {
    const auto& frame = frames.emplace_back(std::make_shared<PlayerFrame>(
        PlayerFrame{nullptr, viewer->entity, own_entities(viewer->entity), viewer->applied}));
    all_own.insert(all_own.end(), frame->own.begin(), frame->own.end());
    if (!viewer->entity || rules_->axes.empty()) {
      viewer->view = nullptr;
    } else if (!viewer->view || !viewer->view->region ||
               viewer->view->region->follow != viewer->entity) {
      viewer->view = nearby_view(viewer->entity);
    }
  }
  std::unique_ptr<SharedRange> range = share_range(viewers, frames, history);

  // The last is for what they share.
  std::vector<FrameCapture::PendingFrame> pending(range ? 1 : viewers.size() + 1);
  for (std::size_t i = 0; i + 1 < pending.size(); ++i) {
    if (viewers[i]->view) pending[i].frame.views.push_back({.open = {viewers[i]->view}});
  }
  std::vector<Frame::Content>& shared_views = pending.back().frame.views;
  shared_views.push_back(view_of_entities(own_read_, std::move(all_own), "own"));
  shared_views.push_back(
      view_of_entities(everywhere_read_, entities_shown_everywhere(), "everywhere", resources_));
  capture_.capture(pending, nullptr);
  if (pending.back().failed) throw StatusError(pending.back().failure);

  const auto shared = std::make_shared<SharedFrame>(
      schema_, state_.stamp().tick, std::move(shared_views[0]), std::move(shared_views[1]));
  shared->range = std::move(range);
  for (const auto& frame : frames) frame->shared = shared;
  if (!shared->range) take_nearby_views(pending, frames);
  std::vector<PlayerFrame*> captured;
  for (const auto& frame : frames) {
    if (frame) captured.push_back(frame.get());
  }
  visibility_.apply(captured);
  return frames;
}

}  // namespace orrery::server

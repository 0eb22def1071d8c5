// Takes random nested types and values through the daemon's calls, its journal and its migrations,
// and holds what comes back to a naive world.
#include <google/protobuf/util/message_differencer.h>

#include "../catch.hpp"
#include "model/nested/random_migration.hpp"
#include "running_daemon.hpp"
#include "scratch_folder.hpp"
#include "tree_messages.hpp"

namespace orrery::test {
namespace {

/// What the plugin of the wire model defines as it is built.
std::vector<Schema> plugin_schemas;

class WireModel {
 public:
  explicit WireModel(std::uint64_t seed) : random_(seed) {
    using enum Kind;
    for (const Kind kind : {component, component, sparse_component, resource, relation, input}) {
      types_.push_back({"Random" + std::to_string(types_.size()), kind, random_.root(),
                        kind == relation && random_.chance(0.5F)});
    }
    plugin_schemas = {types_.back().schema()};
    start();
    for (const TreeType& type : std::span(types_).first(types_.size() - 1)) {
      v1::DefineTypeRequest request;
      *request.mutable_schema() = describe_type(type, random_.chance(0.5F));
      write<v1::DefineTypeResponse>("DefineType", request);
    }
  }

  /// Plays random calls while a stream observes them.
  void play(int rounds) {
    const auto stream = observe();
    for (int round = 0; round < rounds; ++round) {
      CAPTURE(round);
      const std::uint32_t roll = naive_.entities.size() < 3 ? 0 : random_.below(10);
      if (roll == 0) spawn();
      if (roll == 1) random_.chance(0.5F) ? remove() : despawn();
      if (roll == 2) emit();
      if (roll == 3 || roll == 4) set_whole();
      if (roll >= 5) roll < 8 ? set_by_path() : query_by_path();
    }
    compare_notifications(*stream);
    compare_everything();
  }

  /// Stops with no last snapshot, so that the next start replays the journal.
  void recover() {
    const std::uint64_t hash = running_->hash();
    running_->daemon.stop(std::chrono::minutes(1));
    start();
    REQUIRE(running_->hash() == hash);
    compare_everything();
  }

  /// Starts a new version of the plugin, which has changed every type.
  void migrate() {
    running_->daemon.stop(std::chrono::minutes(1));
    running_->daemon.close();
    plugin_schemas.clear();
    for (TreeType& type : types_) {
      const ShapeChange change = random_change(random_, type.shape);
      for (const Place& place : naive_.places_of(&type)) {
        naive_.values[place] = change.convert(naive_.values[place]);
      }
      type.shape = change.to;
      plugin_schemas.push_back(type.schema());
    }
    ++version_;
    start();
    compare_everything();
  }

 private:
  void start() {
    running_.reset();
    const auto build = [](App& app) {
      for (const Schema& schema : plugin_schemas) app.world().define(schema);
    };
    const std::string bytes = std::to_string(version_);
    running_.emplace(server::LoadedPlugin{.entry = {.name = "game", .build = build},
                                          .bytes = std::make_shared<const std::string>(bytes),
                                          .digest = server::digest_of(bytes)},
                     folder_.path());
  }

  template <class Response>
  Response call(const std::string& method, const google::protobuf::Message& request) {
    return server::next_from<Response>(*running_->send(method, request.SerializeAsString()));
  }
  template <class Response, class Request>
  Response write(const std::string& method, Request request) {
    request.mutable_options()->set_skip_sync(true);
    return call<Response>(method, request);
  }

  [[nodiscard]] Spelling spelling(bool flattened = false) {
    return {random_.chance(0.5F), flattened};
  }
  [[nodiscard]] google::protobuf::Struct struct_of(const TreeType& type, const Tree& value) {
    return to_json(type.shape, value, spelling(true)).struct_value();
  }

  /// Picks among the first types, which are in the order: 3 components, a resource, a relation.
  [[nodiscard]] Place pick_place(std::size_t types) {
    const TreeType* const type = &types_[random_.index(types)];
    if (type->kind == Kind::resource) return {type};
    const std::vector<Place> held = naive_.places_of(type);
    if (!held.empty() && random_.chance(0.7F)) return random_.one_of(held);
    return {type, random_.one_of(naive_.entities),
            type->is_component() ? Entity{} : random_.one_of(naive_.entities)};
  }
  [[nodiscard]] TreePath pick_path(const Place& place) {
    return random_.path(random_.one_of(columns_of(*place.type)), naive_.get(place));
  }

  static v1::UpdateRequest update_of(const Place& place) {
    v1::UpdateRequest request;
    if (place.entity) request.add_entities(place.entity.id());
    return request;
  }
  static google::protobuf::Struct& value_in(v1::UpdateRequest& request, const Place& place) {
    if (!place.entity) return (*request.mutable_resources())[place.type->name];
    if (!place.target) return (*request.mutable_set())[place.type->name];
    v1::Relation& relation = *request.add_relate();
    relation.set_type(place.type->name);
    relation.set_target(place.target.id());
    return *relation.mutable_value();
  }

  /// Returns the revision once it is on disk, and so can be notified.
  std::uint64_t spawn() {
    const TreeType& type = types_[random_.index(3)];
    std::vector<Tree> values(1 + random_.below(3));
    for (Tree& value : values) value = random_.value(type.shape);
    v1::SpawnRequest request;
    if (values.size() == 1) (*request.mutable_components())[type.name] = struct_of(type, values[0]);
    for (const TreePath& path : values.size() == 1 ? std::vector<TreePath>() : columns_of(type)) {
      v1::Column& column = *request.add_columns();
      column.set_field(type.name + '.' + path.text());
      const Spelling chosen = spelling();
      for (const Tree& value : values) add_cell(path.shape(), path.read(value), chosen, column);
    }
    const auto response = call<v1::SpawnResponse>("Spawn", request);
    auto value = values.begin();
    for (const std::uint64_t id : response.entities()) {
      naive_.entities.emplace(id);
      naive_.set({&type, Entity(id)}, *value++);
    }
    random_.entities = {0, response.entities(0), random_.one_of(naive_.entities).id()};
    return response.stamp().revision();
  }

  void despawn() {
    const Entity entity = random_.one_of(naive_.entities);
    v1::DespawnRequest request;
    request.add_entities(entity.id());
    write<v1::DespawnResponse>("Despawn", request);
    naive_.despawn(entity);
  }

  void remove() {
    const Place place = pick_place(3);
    v1::UpdateRequest request = update_of(place);
    request.add_remove(place.type->name);
    write<v1::UpdateResponse>("Update", request);
    naive_.remove(place);
  }

  void emit() {
    const TreeType& type = types_.back();
    const Tree value = random_.value(type.shape);
    v1::EmitRequest request;
    request.set_skip_verdicts(true);
    request.add_inputs()->set_type(type.name);
    *request.mutable_inputs(0)->mutable_value() = struct_of(type, value);
    write<v1::EmitResponse>("Emit", request);
    call<v1::StepResponse>("Step", v1::StepRequest());
    naive_.set({&type}, value);
    naive_.read_events();
  }

  void set_whole() {
    const Place place = pick_place(5);
    const Tree value = random_.value(place.type->shape);
    v1::UpdateRequest request = update_of(place);
    value_in(request, place) = struct_of(*place.type, value);
    write<v1::UpdateResponse>("Update", request);
    naive_.set(place, value);
    compare(place);
  }

  void set_by_path() {
    const Place place = pick_place(4);
    const TreePath path = pick_path(place);
    const Tree part = random_.value(path.shape());
    v1::UpdateRequest request = update_of(place);
    request.mutable_options()->set_skip_sync(true);
    if (place.entity && random_.chance(0.5F)) {
      request.add_columns()->set_field(place.type->name + '.' + path.text());
      add_cell(path.shape(), part, spelling(), *request.mutable_columns(0));
    } else {
      (*value_in(request, place).mutable_fields())[path.text()] =
          to_json(path.shape(), part, spelling());
    }
    const server::Status status = running_->send("Update", request.SerializeAsString())->status();
    CAPTURE(request.ShortDebugString(), status.message);
    Tree value = naive_.get(place);
    const bool fits = path.write(value, part);
    REQUIRE(status.code == (fits ? server::Code::ok : server::Code::invalid_argument));
    if (fits) naive_.set(place, value);
    compare(place);
  }

  [[nodiscard]] std::vector<v1::Table> query(const v1::QueryRequest& request) {
    const auto stream = running_->send("Query", request.SerializeAsString());
    std::vector<v1::Table> tables;
    while (const std::optional<std::string> bytes = stream->read()) {
      v1::QueryResponse response;
      REQUIRE(response.ParseFromString(*bytes));
      tables.insert(tables.end(), response.tables().begin(), response.tables().end());
      tables.insert(tables.end(), response.relations().begin(), response.relations().end());
    }
    const std::string refusal = stream->status().message;
    CAPTURE(refusal);
    REQUIRE(refusal.empty());
    return tables;
  }

  /// Reads one part of the entities in which another equals a sample's.
  void query_by_path() {
    const Place sample = pick_place(3);
    const TreePath read = pick_path(sample);
    const TreePath compared = pick_path(sample);
    const Tree operand = compared.read(naive_.get(sample));
    // Floats compare as numbers, and trees by their bits.
    const FieldType type = compared.target().without_optional().type();
    if (type == FieldType::f32 || type == FieldType::f64) return;

    v1::QueryRequest request;
    request.add_fields(sample.type->name + '.' + read.text());
    v1::Comparison& where = *request.mutable_selector()->add_where();
    where.set_field(sample.type->name + '.' + compared.text());
    *where.mutable_value() = to_json(compared.shape(), operand, spelling());
    CAPTURE(request.ShortDebugString());

    std::map<std::uint64_t, std::string> found;
    for (const v1::Table& table : query(request)) {
      REQUIRE(table.columns_size() == 1);
      for (int row = 0; row < table.entities_size(); ++row) {
        found[table.entities(row)] =
            spell(read.shape(), read_cell(read.shape(), table.columns(0), row));
      }
    }
    std::map<std::uint64_t, std::string> wanted;
    for (const Place& place : naive_.places_of(sample.type)) {
      if (compared.read(naive_.get(place)) != operand) continue;
      wanted[place.entity.id()] = spell(read.shape(), read.read(naive_.get(place)));
    }
    REQUIRE(found == wanted);
  }

  void compare(const Place& place) {
    const TreeType& type = *place.type;
    v1::GetRequest request;
    place.entity ? request.add_entities(place.entity.id()) : request.add_resources(type.name);
    const auto response = call<v1::GetResponse>("Get", request);
    auto values = place.entity ? response.entities(0).components() : response.resources();
    for (int i = 0; place.target && i < response.entities(0).relations_size(); ++i) {
      const v1::Relation& relation = response.entities(0).relations(i);
      if (relation.target() == place.target.id()) values[relation.type()] = relation.value();
    }
    REQUIRE(values.contains(type.name) == (!place.entity || naive_.values.contains(place)));
    if (!values.contains(type.name)) return;
    expect_equal(type.shape, from_struct(type.shape, values.at(type.name)), naive_.get(place),
                 place.name());
  }

  void compare_by_query(const TreeType& type) {
    v1::QueryRequest request;
    type.is_component() ? request.add_fields(type.name) : request.add_relations(type.name);
    std::size_t rows = 0;
    for (const v1::Table& table : query(request)) {
      for (int row = 0; table.columns_size() != 0 && row < table.entities_size(); ++row, ++rows) {
        const Place place{&type, Entity(table.entities(row)),
                          Entity(type.is_component() ? 0 : table.targets(row))};
        expect_equal(type.shape, read_row(type, table.columns(), row), naive_.values.at(place),
                     place.name());
      }
    }
    REQUIRE(rows == naive_.places_of(&type).size());
  }

  void compare_everything() {
    auto described = call<v1::DescribeResponse>("Describe", v1::DescribeRequest());
    REQUIRE(described.types_size() == std::ssize(types_));
    for (v1::Schema& schema : *described.mutable_types()) {
      const TreeType& type = *std::ranges::find(types_, schema.name(), &TreeType::name);
      std::string difference;
      google::protobuf::util::MessageDifferencer differencer;
      differencer.ReportDifferencesToString(&difference);
      schema.clear_plugin();
      const bool same = differencer.Compare(schema, describe_type(type, true));
      CAPTURE(type.name, difference);
      REQUIRE(same);
      if (type.kind == Kind::resource) compare({&type});
      if (type.kind <= Kind::relation) compare_by_query(type);
    }
  }

  [[nodiscard]] std::shared_ptr<server::FakeCall> observe() {
    v1::ObserveRequest request;
    request.set_include_values(true);
    for (const TreeType& type : types_) {
      if (type.is_event()) request.add_on_event(type.name);
      if (type.kind > Kind::relation) continue;
      request.add_on_add(type.name);
      request.add_on_remove(type.name);
    }
    auto stream = running_->send("Observe", request.SerializeAsString());
    server::next_from<v1::ObserveResponse>(*stream);
    return stream;
  }

  void compare_notifications(server::FakeCall& stream) {
    const std::uint64_t last = spawn();
    std::multiset<std::string> notices;
    for (bool done = false; !done;) {
      const auto response = server::next_from<v1::ObserveResponse>(stream);
      for (const v1::Notification& rows : response.notifications()) {
        const TreeType& type = *std::ranges::find(types_, rows.type(), &TreeType::name);
        for (int row = 0; std::cmp_less(row, rows.rows()); ++row) {
          const Place place{&type, Entity(rows.entities().empty() ? 0 : rows.entities(row)),
                            Entity(rows.targets().empty() ? 0 : rows.targets(row))};
          notices.insert(place.notice(rows.kind() == v1::Notification::KIND_REMOVED,
                                      read_row(type, rows.columns(), row)));
        }
      }
      done = !response.partial() && response.stamp().revision() >= last;
    }
    stream.finish({});
    REQUIRE(notices == std::exchange(naive_.notices, {}));
  }

  RandomTrees random_;
  std::vector<TreeType> types_;
  NaiveTrees naive_;
  int version_ = 1;
  server::ScratchFolder folder_;
  std::optional<server::RunningDaemon> running_;
};

}  // namespace

TEST_CASE("random nested values survive the wire, the journal and migrations") {
  const std::uint64_t seed = GENERATE(range(0, 8)) + std::uint64_t{8} * test_seed();
  CAPTURE(seed);
  WireModel model(seed);
  for (int version = 1; version <= 3; ++version) {
    CAPTURE(version);
    if (version != 1) model.migrate();
    model.play(60);
    model.recover();
  }
}

}  // namespace orrery::test

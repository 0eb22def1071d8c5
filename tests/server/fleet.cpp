#include "fleet.hpp"

#include <orrery/orrery.hpp>

namespace orrery::server {
namespace {

struct Hull {
  std::uint8_t plates = 1;
  Vec3 at;
};
ORRERY_COMPONENT(Hull, plates, at);

struct Banner {
  std::string text;
};
ORRERY_SPARSE_COMPONENT(Banner, text);

enum class Good : std::uint8_t { salt, silk, tea };
enum class Rigging : std::uint8_t { jib = 1, topsail = 2, spanker = 4 };

struct Crate {
  Good good = Good::salt;
  std::uint16_t count = 1;
  std::optional<std::string> mark;
};
ORRERY_STRUCT(Crate, good, count, mark);

struct Hold {
  Rigging rigging = Rigging::jib;
  std::vector<Crate> crates{{}, {Good::tea, 4, "fragile"}};
  std::map<std::string, std::array<std::int64_t, 2>> dues;
};
ORRERY_COMPONENT(Hold, rigging, crates, dues);

struct Escorts {
  std::int16_t rank = 0;
  std::map<Entity, std::vector<bool>> signals;
};
ORRERY_RELATION(Escorts, rank, signals);

struct Tide {
  double height = 0;
  std::array<std::array<std::uint8_t, 33>, 32> depths{};
};
ORRERY_RESOURCE(Tide, height, depths);

struct Hail {
  Entity ship;
  std::optional<std::map<Good, Crate>> offer;
};
ORRERY_INPUT(Hail, ship, offer);

using EncodedRequests = std::vector<std::pair<std::string, std::string>>;

/// The requests that have nested values, enums and paths.
EncodedRequests nested_requests() {
  const std::string crate = R"({struct_value {fields {key: 'good' value {string_value: 'silk'}}
      fields {key: 'count' value {number_value: 2}} fields {key: 'mark' value {null_value: 0}}}})";
  const std::string hold = R"({key: 'Hold' value {
      fields {key: 'rigging' value {string_value: 'jib|spanker'}}
      fields {key: 'crates.2' value )" +
                           crate + R"(}
      fields {key: 'dues.a\\.b.1' value {string_value: '-7'}}}})";
  const std::string tea = "{field: 'Hold.crates.1.good' value {string_value: 'tea'}}";
  const std::string fields = " fields: ['Hold.crates.1.mark', 'Hold.dues'] ";
  return {
      {"Spawn",
       encoded<v1::SpawnRequest>("components " + hold +
                                 "columns {field: 'Hold.crates.0.good' strings: ['tea', 'silk']}")},
      {"Update", encoded<v1::UpdateRequest>(
                     "entities: 4294967297 expect " + tea +
                     " columns {field: 'Hold.crates' values {list_value {values " + crate + R"(}}}
           relate {type: 'Escorts' target: 4294967296
               value {fields {key: 'signals.4294967298.0' value {bool_value: true}}}}
           resources {key: 'Tide' value {fields {key: 'depths.31.32' value {number_value: 9}}}})")},
      {"Get", encoded<v1::GetRequest>("entities: 4294967297 resources: 'Tide.depths.3'" + fields)},
      {"Query", encoded<v1::QueryRequest>("selector {where " + tea + "}" + fields +
                                          "relations: 'Escorts.signals'")},
      {"Watch", encoded<v1::WatchRequest>("set {id: 1 selector {where " + tea + "}" + fields +
                                          "resources: 'Tide.depths.3.4'}")},
      {"Emit", encoded<v1::EmitRequest>(R"(skip_verdicts: true inputs {type: 'Hail' value {
           fields {key: 'ship' value {string_value: '0'}}
           fields {key: 'offer' value {struct_value {fields {key: 'tea' value )" +
                                        crate + "}}}}}}")},
      {"Emit", encoded<v1::EmitRequest>(R"(isolate_invalid: true inputs {type: 'Hull' sender: 1}
           batches {type: 'Hail' senders: [1, 2] columns {field: 'Hail.ship' entities: [0, 1]}
               columns {field: 'Hail.offer.tea' values {bool_value: true} values )" +
                                        crate + "}}")},
      {"Emit", encoded<v1::EmitRequest>(R"(batches {type: 'Hail' count: 2
           columns {field: 'Hail.ship' entities: [0, 4294967296]}})")},
      {"DefineType", encoded<v1::DefineTypeRequest>(R"(schema {name: 'Log'
           fields {name: 'days' type: FIELD_TYPE_MAP
               key {type: FIELD_TYPE_I8 enumeration {name: 'Watch' kind: KIND_OPEN
                   members {name: 'dog' value: -1}}}
               element {type: FIELD_TYPE_LIST element {type: FIELD_TYPE_STRUCT
                   members {name: 'at' type: FIELD_TYPE_ARRAY length: 2 element {type: FIELD_TYPE_F32}}
                   members {name: 'by' type: FIELD_TYPE_OPTIONAL element {type: FIELD_TYPE_ENTITY}}}}
               default_value {struct_value {fields {key: 'dog' value {list_value {
                   values {struct_value {}}}}}}}}})")},
  };
}

}  // namespace

void build_fleet(App& app) {
  app.define<Hull, Banner, Escorts, Tide, Hail>();
  for (int i = 0; i < 3; ++i) app.world().spawn(Hull{}, Banner{"red"}, Hold{});
}

EncodedRequests valid_requests() {
  const std::string hull = R"({key: 'Hull' value {
      fields {key: 'plates' value {number_value: 3}}
      fields {key: 'at' value {struct_value {fields {key: 'x' value {number_value: 2}}}}}}})";
  const std::string escorts = R"({type: 'Escorts' target: 4294967296
      value {fields {key: 'rank' value {string_value: '-2'}}}})";
  const std::string plated = "{field: 'Hull.plates' op: OP_GE value {number_value: 1}}";
  const std::string selector =
      "selector {all_of: 'Hull' related {type: 'Escorts' any_target: "
      "true} where " +
      plated + "}";
  const std::string ships = "entities: [4294967297, 4294967298] ";
  const std::string banners = " columns {field: 'Banner.text' strings: ['a', 'b']} ";
  EncodedRequests requests{
      {"Spawn", encoded<v1::SpawnRequest>("components " + hull + banners + "relations" + escorts)},
      {"Update", encoded<v1::UpdateRequest>(ships + "remove: 'Banner' set " + hull + banners +
                                            "relate " + escorts + "expect " + plated +
                                            "resources {key: 'Tide' value {}}")},
      {"Despawn", encoded<v1::DespawnRequest>(selector)},
      {"Get", encoded<v1::GetRequest>(ships + "resources: 'Tide'")},
      {"Query", encoded<v1::QueryRequest>(selector + "fields: ['Hull.at', 'Banner'] limit: 2")},
      {"Observe", encoded<v1::ObserveRequest>("on_add: ['Escorts', 'Hold'] on_event: 'Hail' "
                                              "include_values: true include_existing: true")},
      {"Emit", encoded<v1::EmitRequest>(R"(skip_verdicts: true inputs {type: 'Hail'
           value {fields {key: 'ship' value {string_value: '4294967296'}}}})")},
      {"Watch",
       encoded<v1::WatchRequest>(
           "every_ticks: 2 remove: 9 set {id: 1 " + selector +
           R"( fields: 'Hull' region {axes: ['Hull.at.x', 'Hull.at.z'] center: [0, 1] radius: 9 nearest: 2}})")},
      {"DefineType", encoded<v1::DefineTypeRequest>(R"(schema {name: 'Cargo' kind: KIND_RELATION
           fields {name: 'a.0' type: FIELD_TYPE_BYTES default_value {string_value: 'AA=='}}
           fields {name: 'b' type: FIELD_TYPE_I8}})")},
  };
  for (auto& request : nested_requests()) requests.push_back(std::move(request));
  return requests;
}

Status outcome_of(RunningDaemon& daemon, const std::string& method, const std::string& request) {
  const auto call = daemon.send(method, request);
  // An Emit that waits for its verdicts needs a tick.
  if (method == "Emit") daemon.send("Step")->status();
  if (call->read()) call->finish({});
  return call->status();
}

}  // namespace orrery::server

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

struct Escorts {
  std::int16_t rank = 0;
};
ORRERY_RELATION(Escorts, rank);

struct Tide {
  double height = 0;
};
ORRERY_RESOURCE(Tide, height);

struct Hail {
  Entity ship;
};
ORRERY_INPUT(Hail, ship);

}  // namespace

void build_fleet(App& app) {
  app.define<Hull, Banner, Escorts, Tide, Hail>();
  for (int i = 0; i < 3; ++i) app.world().spawn(Hull{}, Banner{"red"});
}

std::vector<std::pair<std::string, std::string>> valid_requests() {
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
  return {
      {"Spawn", encoded<v1::SpawnRequest>("components " + hull + banners + "relations" + escorts)},
      {"Update", encoded<v1::UpdateRequest>(ships + "remove: 'Banner' set " + hull + banners +
                                            "relate " + escorts + "expect " + plated +
                                            "resources {key: 'Tide' value {}}")},
      {"Despawn", encoded<v1::DespawnRequest>(selector)},
      {"Get", encoded<v1::GetRequest>(ships + "resources: 'Tide'")},
      {"Query", encoded<v1::QueryRequest>(selector + "fields: ['Hull.at', 'Banner'] limit: 2")},
      {"Observe", encoded<v1::ObserveRequest>("on_add: ['Escorts', 'Hull'] on_event: 'Hail' "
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
}

Status outcome_of(RunningDaemon& daemon, const std::string& method, const std::string& request) {
  const auto call = daemon.send(method, request);
  // An Emit that waits for its verdicts needs a tick.
  if (method == "Emit") daemon.send("Step")->status();
  if (call->read()) call->finish({});
  return call->status();
}

}  // namespace orrery::server

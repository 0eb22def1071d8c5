#include <algorithm>
#include <stdexcept>

#include "bench/simulation.hpp"
#include "bench/speed/bare_grpc.hpp"
#include "bench/speed/groups.hpp"
#include "bench/table.hpp"
#include "client/client.hpp"
#include "client/local_daemon.hpp"

namespace orrery::bench {
namespace {

constexpr std::array axes{"x", "y", "z"};

v1::DefineTypeRequest define_position() {
  v1::DefineTypeRequest request;
  request.mutable_schema()->set_name("Position");
  for (const char* axis : axes) {
    v1::Field& field = *request.mutable_schema()->add_fields();
    field.set_name(axis);
    field.set_type(v1::FIELD_TYPE_F32);
  }
  return request;
}

v1::SpawnRequest spawn_positions(std::uint32_t count) {
  v1::SpawnRequest request;
  for (const char* axis : axes) {
    v1::Column& column = *request.add_columns();
    column.set_field(std::string("Position.") + axis);
    for (std::uint32_t i = 0; i < count; ++i) column.add_floats(static_cast<float>(i));
  }
  return request;
}

/// Returns how many entities the query returned.
std::size_t query_positions(const client::Client& client) {
  v1::QueryRequest request;
  request.add_fields("Position");
  const auto stream = client.call(request);
  std::size_t rows = 0;
  for (v1::QueryResponse response; stream->read(response);) {
    for (const v1::Table& table : response.tables()) rows += table.entities_size();
  }
  return rows;
}

}  // namespace

void measure_wire(const Options& options, ResultTable& results) {
  // The spawns are split over several calls, because each call's ids must fit in one response.
  constexpr std::uint32_t calls = 4;
  const std::uint32_t batch = std::clamp(options.entities / calls, 1U, 250'000U);
  const std::size_t entities = std::size_t{calls} * batch;
  const client::LocalDaemon daemon({program_folder() / "orreryd"}, {"--paused"});
  const BareServer bare(entities * (8 + 3 * sizeof(float)), batch);
  const client::Client daemon_client(daemon.address(), std::chrono::minutes(1));
  const client::Client bare_client(bare.address(), std::chrono::minutes(1));
  daemon_client.call(define_position());

  const v1::SpawnRequest spawn = spawn_positions(batch);
  const auto spawn_all = [&](const client::Client& client) {
    for (std::uint32_t call = 0; call < calls; ++call) client.call(spawn);
  };
  v1::DespawnRequest clear;
  clear.set_all(true);
  const auto seconds =
      median_seconds(4 * options.rounds + 1,
                     {[&] { spawn_all(daemon_client); }, [&] { spawn_all(bare_client); },
                      [&] {
                        if (query_positions(daemon_client) != entities)
                          throw std::runtime_error("Query lost entities");
                      },
                      [&] { query_positions(bare_client); }, [&] { daemon_client.call(clear); }});

  const auto add = [&](const std::string& work, std::size_t index, double minimum) {
    const auto rate = [&](std::size_t i) {
      return static_cast<double>(entities) / seconds[i] / 1e6;
    };
    results.add({.work = work + " over gRPC, " + format_count(entities) + " entities",
                 .measured = format_decimal(rate(index), 1) + "M/s",
                 .baseline = "bare gRPC: " + format_decimal(rate(index + 1), 1) + "M/s",
                 .result = rate(index),
                 .unit = "M/s",
                 .bound = ResultRow::Bound::at_least,
                 .limit = minimum});
  };
  add("Spawn by columns", 0, 5);
  add("Query", 2, 20);
}

}  // namespace orrery::bench

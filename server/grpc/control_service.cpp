#include <orrery/host/schedule_details.hpp>

#include "base/process_stats.hpp"
#include "base/text.hpp"
#include "grpc/handlers.hpp"
#include "grpc/tick_source.hpp"
#include "grpc/timer_codec.hpp"
#include "node/trace_events.hpp"
#include "state/rows.hpp"

namespace orrery::server {
namespace {

void encode_directory(const Node::DirectoryStatus& status, v1::DataDirectoryStatus& out) {
  out.set_read_only(status.read_only);
  out.set_journal_failure(valid_utf8(status.journal_failure));
  out.set_synced_revision(status.synced_revision);
  out.set_snapshot_tick(status.snapshot_tick);
  out.set_snapshot_failure(valid_utf8(status.snapshot_failure));
}

void encode_crashes(const InputCrashes& crashes, v1::GetStatusResponse& out) {
  for (const auto& [name, type] : crashes.by_type) {
    v1::InputCrashes& encoded = *out.add_input_crashes();
    encoded.set_type(name);
    encoded.set_crashes(type.crashes());
    encoded.set_refused(type.refused());
  }
  for (const auto& [entity, sender] : crashes.by_sender) {
    v1::SenderCrashes& encoded = *out.add_sender_crashes();
    encoded.set_sender(entity.id());
    encoded.set_crashes(sender.crashes);
    encoded.set_suspended(sender.suspended());
  }
}

void get_status(Node& node, const Responder& out) {
  const StateMachine& state = node.state();
  reply_stamped<v1::GetStatusResponse>(
      out, state.stamp(),
      [stats = state.world().stats(), paused = node.loop().paused(), workers = state.workers(),
       config = state.game().config, directory = node.directory_status(), crash = node.crash(),
       inputs = state.input_crashes()](auto& response) {
        response.set_version(ORRERY_VERSION);
        response.set_paused(paused || (directory && !directory->journal_failure.empty()));
        response.set_tick_rate(config.tick_rate);
        response.set_workers(static_cast<std::uint32_t>(workers));
        response.set_entities(stats.entities);
        response.set_archetypes(stats.archetypes);
        response.set_timers(stats.timers);
        response.set_resident_bytes(resident_bytes());
        for (const PluginConfig& plugin : config.plugins) {
          v1::PluginInfo& info = *response.add_plugins();
          info.set_name(plugin.name);
          info.set_version(valid_utf8(plugin.version));
          info.set_digest(plugin.digest);
        }
        response.set_crash(valid_utf8(crash));
        encode_crashes(inputs, response);
        if (directory) encode_directory(*directory, *response.mutable_data_directory());
      });
}

void pause_world(Node& node, const Responder& out) {
  node.pause();
  // The world is paused whatever the disk says, unless another member may be running it.
  node.when_durable(
      [done = stamp_reply<v1::PauseResponse>(out), alone = node.replication() == nullptr](
          const Status& status, const Stamp& stamp) { done(alone ? Status() : status, stamp); });
}

void resume_world(Node& node, const Responder& out) {
  node.resume(stamp_reply<v1::ResumeResponse>(out));
}

Dispatcher::Job step_job(v1::StepRequest& request, const DecodeContext& /*context*/) {
  return [ticks = std::max(request.ticks(), 1U)](Node& node, const Responder& out) {
    const auto cancelled = [call = out.call()] { return call->ended(); };
    node.step(ticks, cancelled, stamp_reply<v1::StepResponse>(out));
  };
}

// An exception or a refusal may quote a huge value, which must not make the schedule unreadable.
constexpr std::size_t max_quoted_bytes = 4096;

void encode_details(const host::SystemDetails& details, v1::SystemInfo& out) {
  for (const auto& [system, cause, type] : details.dependencies) {
    v1::Dependency& dependency = *out.add_dependencies();
    dependency.set_system(system);
    dependency.set_cause(static_cast<v1::Dependency::Cause>(cause));
    dependency.set_type(type);
  }
  out.set_refusals(details.refusals);
  out.set_last_refusal(valid_utf8(details.last_refusal.substr(0, max_quoted_bytes)));
}

std::string encode_schedule(const std::vector<SystemInfo>& systems,
                            const std::vector<host::SystemDetails>& details) {
  v1::GetScheduleResponse response;
  for (const SystemInfo& system : systems) {
    v1::SystemInfo& out = *response.add_systems();
    out.set_name(system.name);
    out.set_plugin(system.plugin);
    out.set_phase(std::string(to_string(system.phase)));
    out.mutable_reads()->Add(system.reads.begin(), system.reads.end());
    out.mutable_writes()->Add(system.writes.begin(), system.writes.end());
    out.mutable_after()->Add(system.after.begin(), system.after.end());
    out.set_every_ticks(system.every_ticks);
    out.set_enabled(system.enabled);
    out.set_failures(system.failures);
    out.set_last_failure(valid_utf8(system.last_failure.substr(0, max_quoted_bytes)));
    encode_details(details.at(static_cast<std::size_t>(response.systems_size() - 1)), out);
  }
  return encode_response(response, "the schedule");
}

void get_schedule(Node& node, const Responder& out) {
  out.reply([systems = node.state().schedule(),
             details = host::schedule_details(node.state().game().app)] {
    return encode_schedule(systems, details);
  });
}

Dispatcher::Job list_timers_job(v1::ListTimersRequest& request, const DecodeContext& context) {
  return [filter = decode_timer_filter(request, context)](Node& node, const Responder& out) {
    host::TimerList list = host::list_timers(node.state().world(), filter);
    std::size_t bytes = std::span(list.timers).size_bytes();
    for (const host::TimerInfo& timer : list.timers) bytes += memory_bytes(timer.event);
    reply_stamped<v1::ListTimersResponse>(
        out, node.state().stamp(),
        [lease = node.responses().take(bytes), list = std::move(list)](auto& response) {
          encode_timers(list, response);
        });
  };
}

void watch_ticks(Node& node, const Responder& out) {
  out.stream(std::make_shared<TickSource>(node.tick_feed()));
}

void get_trace(Node& node, const Responder& out) {
  // The copy is charged to the budget, since encoding it takes far longer than making it.
  std::vector<TracedTick> ticks = node.tracer().ticks();
  std::size_t bytes = 0;
  for (const TracedTick& tick : ticks) bytes += std::span(tick.spans).size_bytes();
  Lease lease = node.responses().take(bytes);
  out.reply_from_copy(bytes,
                      [call = out.call(), lease = std::move(lease), ticks = std::move(ticks)] {
                        v1::GetTraceResponse response;
                        if (!call->ended())
                          response.set_json(trace_events(ticks, max_response_bytes));
                        return encode_response(response, "the trace");
                      });
}

void hash_world(Node& node, const Responder& out) {
  node.hasher().request([out](const Status& status, const Stamp& stamp, std::uint64_t hash) {
    if (!status.ok()) return out.fail(status);
    reply_stamped<v1::HashResponse>(out, stamp,
                                    [hash](auto& response) { response.set_hash(hash); });
  });
}

void take_snapshot(Node& node, const Responder& out) {
  node.snapshot(
      [out, timeline = node.state().stamp().timeline](const Status& status, SnapshotInfo info) {
        if (!status.ok()) return out.fail(status);
        info.stamp.timeline = timeline;
        reply_stamped<v1::SnapshotResponse>(out, info.stamp, [info](auto& response) {
          response.set_file(info.name);
          response.set_bytes(info.bytes);
        });
      });
}

Dispatcher::Job reload_job(v1::ReloadPluginRequest& request, const DecodeContext& /*context*/) {
  return [name = request.name(),
          discards = std::vector(request.discard().begin(), request.discard().end())](
             Node& node, const Responder& out) {
    node.reload(name, discards, [out](const Reloader::Result& result) {
      if (!result.status.ok()) return out.fail(result.status);
      reply_stamped<v1::ReloadPluginResponse>(out, result.stamp, [result](auto& response) {
        for (const std::string& note : result.notes) response.add_migrations(valid_utf8(note));
      });
    });
  };
}

v1::AssetInfo encode_asset(const Game& game, const host::AssetParsers& parsers) {
  const Asset& asset = *find_asset(game.config.assets, parsers.name);
  v1::AssetInfo info;
  info.set_name(valid_utf8(asset.name));
  info.mutable_plugins()->Add(parsers.plugins.begin(), parsers.plugins.end());
  info.set_bytes(asset.content->size());
  info.set_digest(asset.digest);
  info.set_pushed(asset.pushed());
  return info;
}

void list_assets(Node& node, const Responder& out) {
  const Game& game = node.state().game();
  std::vector<v1::AssetInfo> assets;
  for (const host::AssetParsers& parsers : host::asset_parsers(game.app)) {
    assets.push_back(encode_asset(game, parsers));
  }
  reply_stamped<v1::ListAssetsResponse>(out, node.state().stamp(), [assets](auto& response) {
    response.mutable_assets()->Add(assets.begin(), assets.end());
  });
}

Dispatcher::Job get_asset_job(v1::GetAssetRequest& request, const DecodeContext& /*context*/) {
  return [name = request.name(), offset = request.offset()](Node& node, const Responder& out) {
    const Game& game = node.state().game();
    const host::AssetParsers parsers = host::asset_parsers(game.app, name);
    reply_stamped<v1::GetAssetResponse>(
        out, node.state().stamp(),
        [offset, info = encode_asset(game, parsers),
         content = find_asset(game.config.assets, parsers.name)->content](auto& response) {
          constexpr std::size_t part_bytes = 3 * mebibyte;
          *response.mutable_asset() = info;
          if (offset < content->size()) response.set_content(content->substr(offset, part_bytes));
        });
  };
}

}  // namespace

std::vector<Method> control_methods() {
  return {
      method("GetStatus", no_fields<v1::GetStatusRequest, get_status>),
      method("Pause", no_fields<v1::PauseRequest, pause_world>),
      method("Resume", no_fields<v1::ResumeRequest, resume_world>),
      method("Step", step_job),
      method("DefineType", write_job<v1::DefineTypeRequest, v1::DefineTypeResponse>),
      method("GetSchedule", no_fields<v1::GetScheduleRequest, get_schedule>),
      method("SetSystemEnabled",
             write_job<v1::SetSystemEnabledRequest, v1::SetSystemEnabledResponse>),
      method("AllowInput", write_job<v1::AllowInputRequest, v1::AllowInputResponse>),
      method("ListTimers", list_timers_job),
      method("CancelTimer", write_job<v1::CancelTimerRequest, v1::CancelTimerResponse>),
      method("WatchTicks", no_fields<v1::WatchTicksRequest, watch_ticks>, CallType::server_stream),
      method("GetTrace", no_fields<v1::GetTraceRequest, get_trace>),
      method("Hash", no_fields<v1::HashRequest, hash_world>),
      method("Snapshot", no_fields<v1::SnapshotRequest, take_snapshot>),
      method("ReloadPlugin", reload_job),
      method("ListAssets", no_fields<v1::ListAssetsRequest, list_assets>),
      method("GetAsset", get_asset_job),
      method("PushAsset", write_job<v1::PushAssetRequest, v1::PushAssetResponse>),
  };
}

}  // namespace orrery::server

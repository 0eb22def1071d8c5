#include "node/save_past.hpp"

#include "base/log.hpp"
#include "journal/build_store.hpp"
#include "journal/local_disk.hpp"
#include "journal/manifest.hpp"
#include "node/replayer.hpp"

namespace orrery::server {

void save_past(const Settings& settings, std::unique_ptr<Game> game, const WireCodec& codec,
               const std::string& destination) {
  const std::unique_ptr<Disk> source = open_folder_to_read(settings.data_dir);
  StateMachine state(std::move(game), settings.limits, {codec.encode_verdicts});
  state.enable_checksums();
  Replayer replayer(settings, *source, state, codec, [](const Commit&) {}, load_build);
  replayer.replay_to_tick(settings.replay_to.value());
  host::Image image;
  const Checkpoint checkpoint = state.save(image);

  const std::unique_ptr<Disk> disk = open_folder_to_write(destination);
  if (DirectoryListing(*disk).has_world()) {
    throw std::runtime_error(destination + " (--save-to) already holds a world");
  }
  RecoveryFiles files(*disk);
  BuildStore builds(*disk, files);
  builds.track(state.game().plugins);
  builds.store();
  Manifest manifest(*disk);
  manifest.set_copy(true);
  manifest.add(snapshot_name(checkpoint.stamp));
  const SnapshotInfo written = write_snapshot(*disk, checkpoint, image.bytes());
  log::write(log::Level::info, "saved", {{"file", disk->path_of(written.name)}});
}

}  // namespace orrery::server

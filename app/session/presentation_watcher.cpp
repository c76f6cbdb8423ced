#include "app/session/presentation_watcher.h"

#include "core/base/file.h"

namespace gpuworth {

PresentationWatcher::PresentationWatcher(std::string path, const Presentation& presentation) : paths_{std::move(path)} {
  watch_files(presentation);
}

void PresentationWatcher::watch_files(const Presentation& presentation) {
  paths_.resize(1);
  for (const std::string& path : presentation.get_file_paths()) {
    if (!std::ranges::contains(paths_, path)) paths_.push_back(path);
  }
  for (const std::string& path : paths_) loaded_fingerprints_.try_emplace(path, stamp_of({path}));
}

bool PresentationWatcher::poll_for_change(Seconds now) {
  if (now < next_poll_time_) return false;
  next_poll_time_ = now + Seconds(0.2);
  std::vector<uint64_t> fingerprints;
  fingerprints.reserve(paths_.size());
  for (const std::string& path : paths_) fingerprints.push_back(stamp_of({path}));
  // A file is empty or missing in the middle of a save.
  if (std::exchange(polled_fingerprints_, fingerprints) != fingerprints) return false;
  bool has_changed = false;
  for (size_t index = 0; index < paths_.size(); ++index)
    has_changed |= std::exchange(loaded_fingerprints_[paths_[index]], fingerprints[index]) != fingerprints[index];
  return has_changed;
}

}  // namespace gpuworth

#pragma once

#include "app/session/state.h"

namespace gpuworth {

/// Notices when the scene file, or a file that it names, is saved. It goes by the path, so an editor may save by
/// renaming.
class PresentationWatcher {
 public:
  PresentationWatcher(std::string path, const Presentation& presentation);

  /// Once a frame. True once for each save, when the files are unchanged from one poll to the next.
  bool poll_for_change(Seconds now);
  /// Call it with each version of the talk that is read.
  void watch_files(const Presentation& presentation);

 private:
  std::vector<std::string> paths_;  ///< The scene file comes first.
  Seconds next_poll_time_{};
  std::vector<uint64_t> polled_fingerprints_;
  std::map<std::string, uint64_t> loaded_fingerprints_;
};

}  // namespace gpuworth

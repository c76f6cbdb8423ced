#pragma once

#include "app/session/state.h"

namespace gpuworth {

/// Notices when the user saves a kernel. It goes by the path, so an editor may save by renaming.
class KernelWatcher {
 public:
  /// Once a frame.
  void poll(State& state);

 private:
  Seconds next_poll_time_{};
  std::map<std::string, uint64_t> polled_fingerprints_;
  std::map<std::string, uint64_t> loaded_fingerprints_;
};

}  // namespace gpuworth

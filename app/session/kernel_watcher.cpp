#include "app/session/kernel_watcher.h"

#include "app/session/actions.h"
#include "core/base/file.h"

namespace gpuworth {

void KernelWatcher::poll(State& state) {
  if (state.now < next_poll_time_) return;
  next_poll_time_ = state.now + Seconds(0.05);
  for (const UserKernel& kernel : state.request.kernels) {
    // Only once it is unchanged from one poll to the next: a file is empty or missing in the middle of a save.
    const uint64_t fingerprint = stamp_of(kernel.get_input_paths());
    if (std::exchange(polled_fingerprints_[kernel.path], fingerprint) != fingerprint ||
        std::exchange(loaded_fingerprints_[kernel.path], fingerprint) == fingerprint)
      continue;
    try {
      const std::string source = read_kernel_source(kernel.path);
      dispatch(state, action::UpdateKernel{kernel.id, source, expand_includes(kernel.path, source)});
    } catch (const InputError& error) {
      state.show_toast(error.what(), true);
    }
  }
}

}  // namespace gpuworth

#pragma once

#include <map>

#include "core/base/host_memory.h"
#include "core/measurement/samples.h"

namespace gpuworth {

size_t compute_digest(const std::vector<std::span<std::byte>>& arrays);

/// Poisons a run's outputs before it, and verifies them after.
class OutputVerifier {
 public:
  /// The run's inputs must be in its memory already. With `watches_inputs`, a kernel that changes them is wrong.
  OutputVerifier(Run& run, const Shape& shape, Subnormals subnormals, bool watches_inputs);

  void poison_outputs();
  /// Calls `on_recompute` before work that may take far longer than reading the arrays does.
  VerificationResult verify(const std::function<void()>& on_recompute);
  /// For when the caller has changed the inputs on purpose.
  void accept_current_inputs();
  /// From now on, outputs are verified against a copy of the linked inputs as they are now: the state before the last
  /// of several steps.
  void retain_linked_inputs();
  /// Selects the operation's `verify_animated`, for inputs that no run sees again.
  void set_animated(bool is_animated) { is_animated_ = is_animated; }

  [[nodiscard]] SharedPreview make_output_preview() const;
  /// Gives a batch that failed its verification the output's preview and the mismatch map.
  void attach_evidence(SampleBatch& batch) const;

 private:
  VerificationResult compare_outputs(const std::function<void()>& on_recompute);
  [[nodiscard]] bool holds_poison(size_t output_index, size_t element_index) const;

  [[nodiscard]] Operands get_verified_operands() const;

  Run& run_;
  Shape shape_;
  Subnormals subnormals_;
  std::optional<size_t> input_digest_;
  std::map<size_t, HostMemory> retained_inputs_;  ///< By input index.
  bool is_animated_ = false;
  std::byte poison_pattern_{0xFE};
  std::map<size_t, VerificationResult> results_by_output_digest_;
};

}  // namespace gpuworth

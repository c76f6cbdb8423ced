#pragma once

#include "core/results/verdict.h"

namespace gpuworth {

/// A verdict in English, in parts that tables, files and the screen lay out as they need.
struct VerdictText {
  std::string answer{};
  std::string explanation{};  ///< A sweep's: why, and what would change the answer.
  std::string basis{};        ///< Which methods were compared, and how.

  // The same for a screen.
  std::string headline{};  ///< One short sentence.
  std::string qualifications{};

  [[nodiscard]] std::string get_sentence() const { return explanation.empty() ? answer : answer + ": " + explanation; }
};

VerdictText format_verdict(const Verdict& verdict);
/// Empty for no verdict.
VerdictText format_verdict(const std::optional<SweepVerdict>& verdict);

/// Of the GPU: "wins by 1.4×", "ties".
std::string format_gpu_outcome(const CpuGpuComparison& comparison);

}  // namespace gpuworth

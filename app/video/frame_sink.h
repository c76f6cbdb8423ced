#pragma once

#include <filesystem>
#include <memory>

#include "app/video/frame.h"
#include "core/base/error.h"
#include "core/base/temporary_directory.h"
#include "core/base/units.h"

namespace gpuworth {

/// Where frames go. Nothing takes the place of an earlier output until `commit`.
class FrameSink {
 public:
  virtual ~FrameSink() = default;
  virtual void add(const SharedFrame& frame) = 0;
  /// `results` is the result file, for a sink that keeps one.
  virtual void commit(std::string_view results) = 0;
};

std::string encode_png(const Frame& frame);

}  // namespace gpuworth

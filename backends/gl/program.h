#pragma once

#include "backends/gl/context.h"
#include "backends/gpu/dispatch_splitter.h"

namespace gpuworth::gl {

class Program final : public gpu::Program {
 public:
  /// Throws `MethodError` with the compiler's log. `splitter` is null if the driver has no watchdog.
  Program(const KernelSource& source, GlApi api, gpu::DispatchSplitter* splitter);
  Program(const Program&) = delete;
  Program& operator=(const Program&) = delete;
  ~Program() override { glDeleteProgram(name_); }

  [[nodiscard]] size_t get_max_group_size() const override;
  std::function<void()> bind(const gpu::Arguments& arguments, gpu::LaunchGeometry geometry) override;

 private:
  /// Whether a launch may take several dispatches: for a watchdog, or because it has too many groups for one.
  [[nodiscard]] bool is_splittable() const;
  void dispatch_range(const gpu::GroupRange& range) const;

  gpu::DispatchSplitter* splitter_;
  size_t max_group_count_x_;
  GLuint name_;
  gpu::CalibrationCache calibrations_;
};

}  // namespace gpuworth::gl

#include "backends/opencl/program.h"

#include <algorithm>
#include <charconv>

#include "backends/opencl/buffer.h"
#include "core/base/error.h"

namespace gpuworth::opencl {
namespace {

/// NVIDIA's compiler ignores #line, and so reports "<kernel>:9:" for what was named "add.cl:3:".
std::string renumbered(std::string log, const std::string& file, ptrdiff_t lines_before) {
  constexpr std::string_view unnamed = "<kernel>:";
  for (size_t at = log.find(unnamed); at != std::string::npos; at = log.find(unnamed, at + 1)) {
    ptrdiff_t line = 0;
    const char* end = std::from_chars(&log[at + unnamed.size()], log.data() + log.size(), line).ptr;
    if (line > lines_before) log.replace(at, end - &log[at], fmt::format("{}:{}", file, line - lines_before));
  }
  return log;
}

/// A global offset moves get_global_id, but not get_group_id.
constexpr std::string_view offset_group_id_source = R"(
size_t gpuworth_get_group_id(uint axis) { return get_global_id(axis) / get_local_size(axis); }
#undef get_group_id
#define get_group_id gpuworth_get_group_id)";

/// These functions describe one dispatch, where the kernel expects the whole launch.
bool reads_grid_size(std::string_view text) {
  return text.contains("get_num_groups") || text.contains("get_global_size") || text.contains("get_global_offset");
}

/// Replaces them. A kernel has no parameter to spare for the grid, so it is a compile-time constant.
std::string define_grid_functions(gpu::GridSize grid) {
  return fmt::format(R"(
size_t gpuworth_get_num_groups(uint axis) {{ return axis == 0 ? {} : axis == 1 ? {} : axis == 2 ? {} : 1; }}
size_t gpuworth_get_global_size(uint axis) {{ return gpuworth_get_num_groups(axis) * get_local_size(axis); }}
#undef get_num_groups
#undef get_global_size
#undef get_global_offset
#define get_num_groups gpuworth_get_num_groups
#define get_global_size gpuworth_get_global_size
#define get_global_offset(axis) ((size_t)0))",
                     grid[0], grid[1], grid[2]);
}

std::string get_build_options(const cl::Device& device) {
  const bool is_version_1_1 = device.getInfo<CL_DEVICE_OPENCL_C_VERSION>().starts_with("OpenCL C 1.1");
  return is_version_1_1 ? "-cl-std=CL1.1 -w" : "-cl-std=CL1.2 -w";
}

/// `definitions` go between the preamble and the text.
cl::Program compile_source(const cl::Context& context, const KernelSource& source, std::string_view definitions) {
  const cl::Device device = context.getInfo<CL_CONTEXT_DEVICES>().front();
  const std::string file = source.entry + ".cl";
  const std::string before = fmt::format("{}{}\n#line 1 \"{}\"\n", source.preamble, definitions, file);
  cl::Program program;
  const auto build = [&](const std::string& prefix) {
    program = cl::Program(context, prefix + before + source.text);
    return program.build(device, get_build_options(device).c_str()) == CL_SUCCESS;
  };
  if (build("")) return program;
  const std::string log = program.getBuildInfo<CL_PROGRAM_BUILD_LOG>(device);
  // A driver may reject the required group size. Without it the kernel reports its limit, and the caller plans again.
  if (source.text.contains("reqd_work_group_size(") && build("#define reqd_work_group_size(x, y, z)\n")) return program;
  throw MethodError(Status::failed, "{} does not compile: {}", source.entry,
                    renumbered(log, file, std::ranges::count(before, '\n')));
}

class ClProgram final : public gpu::Program {
 public:
  ClProgram(cl::Context context, KernelSource source, Enqueue enqueue, gpu::DispatchSplitter* splitter)
      : context_(std::move(context)),
        source_(std::move(source)),
        program_(compile_source(context_, source_, splitter != nullptr ? offset_group_id_source : "")),
        enqueue_(std::move(enqueue)),
        splitter_(splitter),
        largest_group_(
            new_kernel().getWorkGroupInfo<CL_KERNEL_WORK_GROUP_SIZE>(context_.getInfo<CL_CONTEXT_DEVICES>().front())) {}

  [[nodiscard]] size_t get_max_group_size() const override { return largest_group_; }
  [[nodiscard]] std::optional<size_t> get_parameter_count() const override {
    return new_kernel().getInfo<CL_KERNEL_NUM_ARGS>();
  }

  std::function<void()> bind(const gpu::Arguments& arguments, gpu::LaunchGeometry geometry) override {
    const gpu::GridSize grid{geometry.group_count, geometry.group_count_y, geometry.group_count_z};
    if (splitter_ != nullptr && grid != compiled_grid_ && reads_grid_size(source_.text)) {
      program_ = compile_source(context_, source_, std::string(offset_group_id_source) + define_grid_functions(grid));
      compiled_grid_ = grid;
    }
    cl::Kernel kernel = new_kernel();
    const std::vector<cl::Buffer> parts = parts_of(arguments);
    cl_uint position = 0;
    for (const cl::Buffer& part : parts) check(kernel.setArg(position++, part), "passing a buffer");
    for (const Scalar& scalar : arguments.scalars) {
      const cl_int status = std::visit([&](auto value) { return kernel.setArg(position++, value); }, scalar.value);
      if (status == CL_INVALID_ARG_SIZE)
        throw MethodError(Status::failed, "argument {} of {} must be a 32-bit number, for {}", position, source_.entry,
                          scalar.name);
      check(status, "passing " + scalar.name);
    }
    // A kernel keeps its program alive but not its arguments, so the launch holds `parts`.
    const auto dispatch = [enqueue = enqueue_, kernel, parts, geometry](const gpu::GroupRange& range) {
      enqueue(kernel, geometry, range);
    };
    if (splitter_ == nullptr) return [dispatch, grid] { dispatch({{}, grid}); };
    return [splitter = splitter_, dispatch, grid, calibration = calibrations_.get_calibration(arguments, geometry)] {
      splitter->enqueue_launch(grid, *calibration, std::cref(dispatch));
    };
  }

 private:
  [[nodiscard]] cl::Kernel new_kernel() const {
    cl_int status = CL_SUCCESS;
    cl::Kernel kernel(program_, source_.entry.c_str(), &status);
    if (status == CL_INVALID_KERNEL_NAME)
      throw MethodError(Status::failed, "there is no kernel named {}", source_.entry);
    check(status, "finding the kernel");
    return kernel;
  }

  cl::Context context_;
  KernelSource source_;
  cl::Program program_;
  std::optional<gpu::GridSize> compiled_grid_;
  Enqueue enqueue_;
  gpu::DispatchSplitter* splitter_;
  gpu::CalibrationCache calibrations_;
  size_t largest_group_;
};

}  // namespace

std::shared_ptr<gpu::Program> build_program(const cl::Context& context, const KernelSource& source, Enqueue enqueue,
                                            gpu::DispatchSplitter* splitter) {
  return std::make_shared<ClProgram>(context, source, std::move(enqueue), splitter);
}

}  // namespace gpuworth::opencl

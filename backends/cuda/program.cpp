// The runtime can load code only from CUDA 12.8 on, so this asks the driver.

#include "backends/cuda/program.h"

#include <array>
#include <bit>
#include <cstring>

#include "backends/cuda/driver.h"
#include "core/base/error.h"

namespace gpuworth::cuda {
namespace {

/// The arguments as a kernel's parameters lie in memory. Pointers come first, so nothing needs padding.
std::vector<std::byte> packed(const gpu::Arguments& arguments) {
  std::vector<std::byte> bytes;
  const auto append = [&](auto value) {
    bytes.resize(bytes.size() + sizeof value);
    std::memcpy(&bytes[bytes.size() - sizeof value], static_cast<const void*>(&value), sizeof value);
  };
  for (const gpu::Binding& binding : arguments.buffers)
    append(address_of(*binding.buffer) + gpu::widen_to_bindable(binding.range).offset);
  for (const Scalar& scalar : arguments.scalars) std::visit(append, scalar.value);
  return bytes;
}

class Program final : public gpu::Program {
 public:
  Program(const Binary& binary, cudaStream_t stream) : stream_(stream) {
    CUmodule module = nullptr;
    check_driver(DRIVER(cuModuleLoadData)(&module, binary.image.data()), "loading a kernel");
    module_.reset(module);
    check_driver(DRIVER(cuModuleGetFunction)(&kernel_, module, binary.symbol.c_str()), "finding the kernel");
    for (const std::string& name : binary.global_variables) save_initial_value(name);
  }

  void reset_state() override {
    for (const auto& [address, initial_value] : global_variables_) {
      check(cudaMemcpyAsync(address, initial_value.data(), initial_value.size(), cudaMemcpyHostToDevice, stream_),
            "resetting a global variable");
    }
  }

  [[nodiscard]] size_t get_max_group_size() const override {
    int threads = 0;
    check_driver(DRIVER(cuFuncGetAttribute)(&threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, kernel_),
                 "asking about the kernel");
    return threads;
  }

  /// The driver only tells by refusing the next one, and before CUDA 12.4 not at all.
  [[nodiscard]] std::optional<size_t> get_parameter_count() const override {
    try {
      auto* const describe =
          get_driver_library().function<CUresult(CUfunction, size_t, size_t*, size_t*)>("cuFuncGetParamInfo");
      size_t count = 0;
      for (size_t offset = 0, size = 0; describe(kernel_, count, &offset, &size) == CUDA_SUCCESS;) ++count;
      return count;
    } catch (const MethodError&) {
      return std::nullopt;
    }
  }

  std::function<void()> bind(const gpu::Arguments& arguments, gpu::LaunchGeometry geometry) override {
    return [this, kept = shared_from_this(), launch = DRIVER(cuLaunchKernel), bytes = packed(arguments),
            geometry]() mutable {
      size_t size = bytes.size();
      std::array<void*, 5> extra{CU_LAUNCH_PARAM_BUFFER_POINTER, bytes.data(), CU_LAUNCH_PARAM_BUFFER_SIZE, &size,
                                 CU_LAUNCH_PARAM_END};
      check_driver(launch(kernel_, geometry.group_count, geometry.group_count_y, geometry.group_count_z,
                          geometry.group_size, geometry.group_size_y, 1, 0, stream_, nullptr, extra.data()),
                   "launching a kernel");
    };
  }

 private:
  struct GlobalVariable {
    void* address;
    std::vector<std::byte> initial_value;
  };

  void save_initial_value(const std::string& name) {
    CUdeviceptr address = 0;
    size_t size = 0;
    // The assembler drops a variable that no code uses.
    if (DRIVER(cuModuleGetGlobal_v2)(&address, &size, module_.get(), name.c_str()) != CUDA_SUCCESS) return;
    GlobalVariable& variable =
        global_variables_.emplace_back(std::bit_cast<void*>(address), std::vector<std::byte>(size));
    check(cudaMemcpy(variable.initial_value.data(), variable.address, size, cudaMemcpyDeviceToHost),
          "reading a global variable");
  }

  cudaStream_t stream_;
  std::vector<GlobalVariable> global_variables_;
  std::unique_ptr<CUmod_st, CUresult (*)(CUmodule)> module_{nullptr, DRIVER(cuModuleUnload)};
  CUfunction kernel_ = nullptr;
};

}  // namespace

std::shared_ptr<gpu::Program> load_program(const Binary& binary, cudaStream_t stream) {
  return std::make_shared<Program>(binary, stream);
}

}  // namespace gpuworth::cuda

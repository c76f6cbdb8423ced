#pragma once

#include <map>

#include "backends/gpu/gpu_device.h"
#include "backends/opencl/api.h"
#include "core/base/host_memory.h"

namespace gpuworth::opencl {

/// Pinned memory is a buffer that stays mapped. Shared memory is our own pages, so that every map of
/// it gives the same address.
class ClBuffer final : public gpu::Buffer {
 public:
  ClBuffer(cl::CommandQueue queue, gpu::Memory memory, size_t bytes, bool shares_sub_buffers)
      : Buffer(memory),
        queue_(std::move(queue)),
        bytes_(bytes),
        pages_(memory == gpu::Memory::mapped ? bytes : 0),
        shares_sub_buffers_(shares_sub_buffers) {
    cl_mem_flags flags = CL_MEM_READ_WRITE;
    if (memory == gpu::Memory::pinned) flags |= CL_MEM_ALLOC_HOST_PTR;
    if (memory == gpu::Memory::mapped) flags |= CL_MEM_USE_HOST_PTR;
    cl_int status = CL_SUCCESS;
    handle_ = cl::Buffer(queue_.getInfo<CL_QUEUE_CONTEXT>(), flags, bytes, pages_.bytes().data(), &status);
    check(status, "allocating");
    if (memory != gpu::Memory::device) map();
  }
  ~ClBuffer() override {
    if (is_mapped_) queue_.enqueueUnmapMemObject(handle_, host_);
    queue_.finish();
  }

  [[nodiscard]] std::byte* get_host_address() const override { return host_; }
  [[nodiscard]] const cl::Buffer& handle() const { return handle_; }

  void map() {
    cl_int status = CL_SUCCESS;
    host_ = static_cast<std::byte*>(
        queue_.enqueueMapBuffer(handle_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes_, nullptr, nullptr, &status));
    check(status, "mapping");
    is_mapped_ = true;
  }
  void unmap() {
    check(queue_.enqueueUnmapMemObject(handle_, host_), "unmapping");
    is_mapped_ = false;
  }

  /// The sub-buffer of `widen_to_bindable(range)`. If they are shared, a kernel and a copy of the same range get the
  /// same object.
  cl::Buffer part(Range range) {
    const Range whole_words = gpu::widen_to_bindable(range);
    const cl_buffer_region region{whole_words.offset, std::min(whole_words.size, bytes_ - whole_words.offset)};
    const std::pair key{region.origin, region.size};
    if (const auto shared = sub_buffers_.find(key); shared != sub_buffers_.end()) return shared->second;
    cl_int status = CL_SUCCESS;
    cl::Buffer view = handle_.createSubBuffer(0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    check(status, "creating a sub-buffer");
    if (shares_sub_buffers_) sub_buffers_.emplace(key, view);
    return view;
  }

 private:
  cl::CommandQueue queue_;
  size_t bytes_;
  HostMemory pages_;
  bool shares_sub_buffers_;
  cl::Buffer handle_;
  std::map<std::pair<size_t, size_t>, cl::Buffer> sub_buffers_;  ///< By origin and size.
  std::byte* host_ = nullptr;
  bool is_mapped_ = false;
};

inline ClBuffer& own(gpu::Buffer& buffer) { return static_cast<ClBuffer&>(buffer); }

inline std::vector<cl::Buffer> parts_of(const gpu::Arguments& arguments) {
  std::vector<cl::Buffer> parts;
  parts.reserve(arguments.buffers.size());
  for (const gpu::Binding& binding : arguments.buffers) parts.push_back(own(*binding.buffer).part(binding.range));
  return parts;
}

}  // namespace gpuworth::opencl

// A library for LD_PRELOAD that makes PoCL and llvmpipe behave as other drivers do. FAKE_DRIVER lists the behaviours:
//
//     gpu              reports a GPU
//     slow             takes 1 ms for each work-group, and resets the GPU if a job takes over 500 ms
//     reset=N          resets the GPU at dispatch N
//     version-1.1      has only OpenCL 1.1 and OpenCL C 1.1
//     no-profiling     refuses profiling queues
//     alignment=N      requires sub-buffers to start at multiples of N bytes
//     small-groups     rejects more than 64 work-items in a group, but only when it builds or launches a kernel
//     rusticl          returns from clFinish at once if the queue has been flushed since its last command
//     fpga             is Intel's FPGA emulator
//     carve-out        reports 1 MiB of dedicated memory in GL
//     tegra            is NVIDIA's integrated GPU in GL
//     default-display  has an EGL with no devices and no configless contexts
//
// It always aborts on concurrent use of OpenCL buffers that the specification leaves undefined.

#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <epoxy/egl.h>
#include <epoxy/gl.h>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <map>
#include <set>
#include <string>
#include <thread>
#include <vector>

#define NEXT(function) reinterpret_cast<decltype(&(function))>(dlsym(RTLD_NEXT, #function))

namespace {

const char* find_behaviour(const char* name) {
  const char* list = std::getenv("FAKE_DRIVER");
  return list == nullptr ? nullptr : std::strstr(list, name);
}
bool has_behaviour(const char* name) { return find_behaviour(name) != nullptr; }
size_t get_parameter(const char* prefix) {
  return has_behaviour(prefix) ? std::strtoul(find_behaviour(prefix) + std::strlen(prefix), nullptr, 10) : 0;
}

void require(bool condition, const char* violation) {
  if (condition) return;
  std::fprintf(stderr, "fake driver: %s\n", violation);
  std::abort();
}

// The watchdog

bool is_lost = false;
size_t dispatch_count = 0;
std::chrono::milliseconds job_time{};

/// Returns whether the dispatch runs.
bool add_to_job(size_t group_count) {
  if (has_behaviour("slow")) job_time += std::chrono::milliseconds(group_count);
  is_lost |= ++dispatch_count == get_parameter("reset=") || job_time.count() > 500;
  return !is_lost;
}

void submit_job() {
  if (!is_lost) std::this_thread::sleep_for(job_time);
  job_time = {};
}

// The race detector

/// For each queue, how many of its commands are known to be complete.
using VectorClock = std::map<cl_command_queue, size_t>;

struct BufferAccess {
  cl_command_queue queue;
  size_t command_number;
  cl_mem parent;
  size_t begin;
  size_t end;
  bool is_write;
};

VectorClock host_clock;
std::map<cl_command_queue, VectorClock> queue_clocks;
std::map<cl_event, VectorClock> marker_clocks;
std::map<cl_kernel, std::map<cl_uint, cl_mem>> kernel_buffers;
std::vector<BufferAccess> pending_accesses;
std::set<cl_command_queue> flushed_queues;

void merge_clock(VectorClock& clock, const VectorClock& other) {
  for (const auto& [queue, count] : other) clock[queue] = std::max(clock[queue], count);
}

/// A command uses all of the memory object that it is given, whatever its own offset and size.
void record_access(cl_command_queue queue, cl_mem buffer, bool is_write) {
  flushed_queues.erase(queue);
  VectorClock& clock = queue_clocks[queue];
  merge_clock(clock, host_clock);
  BufferAccess access{queue, ++clock[queue], nullptr, 0, 0, is_write};
  clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), static_cast<void*>(&access.parent), nullptr);
  clGetMemObjectInfo(buffer, CL_MEM_OFFSET, sizeof(size_t), &access.begin, nullptr);
  clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof(size_t), &access.end, nullptr);
  access.end += access.begin;
  if (access.parent == nullptr) access.parent = buffer;
  std::erase_if(pending_accesses, [](const BufferAccess& old) { return old.command_number <= host_clock[old.queue]; });
  for (const BufferAccess& old : pending_accesses) {
    const bool overlaps = old.parent == access.parent && old.begin < access.end && access.begin < old.end;
    require(!overlaps || !(is_write || old.is_write) || old.command_number <= clock[old.queue],
            "two queues use overlapping memory objects concurrently");
  }
  pending_accesses.push_back(access);
}

cl_int enqueue_marker(cl_command_queue queue, cl_event* event) {
  flushed_queues.erase(queue);
  const cl_int status = NEXT(clEnqueueMarkerWithWaitList)(queue, 0, nullptr, event);
  if (event != nullptr) marker_clocks[*event] = queue_clocks[queue];
  return status;
}

cl_int enqueue_barrier(cl_command_queue queue, cl_uint count, const cl_event* events) {
  for (cl_uint index = 0; index < count; ++index) merge_clock(queue_clocks[queue], marker_clocks[events[index]]);
  return NEXT(clEnqueueBarrierWithWaitList)(queue, count, events, nullptr);
}

// Queries

constexpr size_t small_group_size = 64;
constexpr const char* missing_function = "an OpenCL 1.2 function was called on an OpenCL 1.1 platform";

template <class Value>
cl_int return_info(const Value& value, void* result, size_t* result_size) {
  if (result != nullptr) std::memcpy(result, &value, sizeof value);
  if (result_size != nullptr) *result_size = sizeof value;
  return CL_SUCCESS;
}

bool requires_large_group(cl_program program) {
  size_t size = 0;
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  constexpr std::string_view attribute = "((reqd_work_group_size(";
  if (!source.contains(attribute) || source.contains("#define reqd_work_group_size")) return false;
  const std::string_view size_prefix =
      source.contains("reqd_work_group_size(GROUP_SIZE") ? "#define GROUP_SIZE " : attribute;
  return std::stoul(source.substr(source.find(size_prefix) + size_prefix.size())) > small_group_size;
}

// GL, whose functions libepoxy calls through variables

template <class Function>
Function find_gl_function(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}
#define NEXT_GL(function) find_gl_function<decltype(epoxy_##function)>(#function)

GLenum get_reset_status() {
  GLint strategy = 0;
  glGetIntegerv(GL_RESET_NOTIFICATION_STRATEGY, &strategy);
  return is_lost && strategy == GL_LOSE_CONTEXT_ON_RESET ? GL_GUILTY_CONTEXT_RESET : GL_NO_ERROR;
}

[[gnu::constructor]] void replace_gl_functions() {
  epoxy_glGetString = [](GLenum name) {
    const char* text = nullptr;
    if (name == GL_RENDERER && has_behaviour("gpu")) text = "Fake GPU";
    if ((name == GL_RENDERER || name == GL_VENDOR) && has_behaviour("tegra")) text = "NVIDIA Tegra";
    return text != nullptr ? reinterpret_cast<const GLubyte*>(text) : NEXT_GL(glGetString)(name);
  };
  epoxy_glGetIntegerv = [](GLenum name, GLint* value) {
    if (name != GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX) return NEXT_GL(glGetIntegerv)(name, value);
    *value = has_behaviour("carve-out") ? 1024 : 0;
  };
  epoxy_glDispatchCompute = [](GLuint x, GLuint y, GLuint z) {
    if (add_to_job(size_t{x} * y * z)) NEXT_GL(glDispatchCompute)(x, y, z);
  };
  epoxy_glFlush = [] {
    submit_job();
    NEXT_GL(glFlush)();
  };
  epoxy_glFinish = [] {
    submit_job();
    NEXT_GL(glFinish)();
  };
  epoxy_glGetGraphicsResetStatusARB = epoxy_glGetGraphicsResetStatusEXT = get_reset_status;
}

}  // namespace

// The parameters have our names, not the headers'.
// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

bool epoxy_has_egl_extension(EGLDisplay display, const char* name) {
  const bool is_hidden = has_behaviour("default-display") && (std::string_view(name) == "EGL_EXT_platform_device" ||
                                                              std::string_view(name) == "EGL_KHR_no_config_context");
  return !is_hidden && NEXT(epoxy_has_egl_extension)(display, name);
}

bool epoxy_has_gl_extension(const char* name) {
  return std::string_view(name) == "GL_NVX_gpu_memory_info" || NEXT(epoxy_has_gl_extension)(name);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t capacity, void* result, size_t* size) {
  if (name == CL_DEVICE_TYPE && has_behaviour("gpu"))
    return return_info(cl_device_type{CL_DEVICE_TYPE_GPU}, result, size);
  if (has_behaviour("fpga")) {
    if (name == CL_DEVICE_TYPE) return return_info(cl_device_type{CL_DEVICE_TYPE_ACCELERATOR}, result, size);
    if (name == CL_DEVICE_NAME) return return_info("Intel(R) FPGA Emulation Device", result, size);
  }
  if (has_behaviour("version-1.1")) {
    if (name == CL_DEVICE_VERSION) return return_info("OpenCL 1.1 Mesa", result, size);
    if (name == CL_DEVICE_OPENCL_C_VERSION) return return_info("OpenCL C 1.1 ", result, size);
  }
  if (name == CL_DEVICE_MEM_BASE_ADDR_ALIGN && has_behaviour("alignment="))
    return return_info(static_cast<cl_uint>(8 * get_parameter("alignment=")), result, size);
  return NEXT(clGetDeviceInfo)(device, name, capacity, result, size);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t capacity, void* result, size_t* size) {
  if (name == CL_PLATFORM_NAME && has_behaviour("rusticl")) return return_info("rusticl", result, size);
  if (name == CL_PLATFORM_NAME && has_behaviour("version-1.1")) return return_info("Clover", result, size);
  if (name == CL_PLATFORM_NAME && has_behaviour("fpga"))
    return return_info("Intel(R) FPGA Emulation Platform", result, size);
  return NEXT(clGetPlatformInfo)(platform, name, capacity, result, size);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* status) {
  if (properties == 0 || !has_behaviour("no-profiling"))
    return NEXT(clCreateCommandQueue)(context, device, properties, status);
  *status = CL_INVALID_QUEUE_PROPERTIES;
  return nullptr;
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* status) {
  const size_t alignment = std::max<size_t>(1, get_parameter("alignment="));
  if (static_cast<const cl_buffer_region*>(region)->origin % alignment == 0)
    return NEXT(clCreateSubBuffer)(buffer, flags, type, region, status);
  *status = CL_MISALIGNED_SUB_BUFFER_OFFSET;
  return nullptr;
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void (*notify)(cl_program, void*), void* data) {
  if (has_behaviour("version-1.1") && std::string_view(options).contains("CL1.2")) return CL_INVALID_BUILD_OPTIONS;
  if (has_behaviour("small-groups") && requires_large_group(program)) return CL_BUILD_PROGRAM_FAILURE;
  return NEXT(clBuildProgram)(program, count, devices, options, notify, data);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, size_t capacity,
                                void* result, size_t* size) {
  if (name == CL_KERNEL_WORK_GROUP_SIZE && has_behaviour("small-groups"))
    return return_info(small_group_size, result, size);
  return NEXT(clGetKernelWorkGroupInfo)(kernel, device, name, capacity, result, size);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == 0) kernel_buffers.erase(kernel);  // A new kernel can have a released one's address.
  if (size == sizeof(cl_mem)) kernel_buffers[kernel][index] = *static_cast<const cl_mem*>(value);
  return NEXT(clSetKernelArg)(kernel, index, size, value);
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axis_count, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint count, const cl_event* events,
                              cl_event* event) {
  if (has_behaviour("small-groups") && local[0] > small_group_size) return CL_INVALID_WORK_GROUP_SIZE;
  size_t group_count = 1;
  for (cl_uint axis = 0; axis < axis_count; ++axis) group_count *= global[axis] / local[axis];
  if (!add_to_job(group_count)) return enqueue_marker(queue, event);
  const auto& buffers = kernel_buffers[kernel];
  for (const auto& [index, buffer] : buffers) record_access(queue, buffer, index + 1 == buffers.size());
  const cl_int status =
      NEXT(clEnqueueNDRangeKernel)(queue, kernel, axis_count, offset, global, local, count, events, event);
  if (event != nullptr) marker_clocks.erase(*event);
  return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                            const void* data, cl_uint count, const cl_event* events, cl_event* event) {
  record_access(queue, buffer, true);
  return NEXT(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, size, data, count, events, event);
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t size,
                           void* data, cl_uint count, const cl_event* events, cl_event* event) {
  record_access(queue, buffer, false);
  return NEXT(clEnqueueReadBuffer)(queue, buffer, blocks, offset, size, data, count, events, event);
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t pattern_size,
                           size_t offset, size_t size, cl_uint count, const cl_event* events, cl_event* event) {
  require(!has_behaviour("version-1.1"), missing_function);
  record_access(queue, buffer, true);
  return NEXT(clEnqueueFillBuffer)(queue, buffer, pattern, pattern_size, offset, size, count, events, event);
}

cl_int clEnqueueMarker(cl_command_queue queue, cl_event* event) { return enqueue_marker(queue, event); }

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint /*count*/, const cl_event* /*events*/,
                                   cl_event* event) {
  require(!has_behaviour("version-1.1"), missing_function);
  return enqueue_marker(queue, event);
}

cl_int clEnqueueWaitForEvents(cl_command_queue queue, cl_uint count, const cl_event* events) {
  return enqueue_barrier(queue, count, events);
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint count, const cl_event* events,
                                    cl_event* /*event*/) {
  require(!has_behaviour("version-1.1"), missing_function);
  return enqueue_barrier(queue, count, events);
}

cl_int clFlush(cl_command_queue queue) {
  submit_job();
  flushed_queues.insert(queue);
  return NEXT(clFlush)(queue);
}

/// Succeeds on a lost device, as the specification allows.
cl_int clFinish(cl_command_queue queue) {
  submit_job();
  if (has_behaviour("rusticl") && flushed_queues.contains(queue)) return CL_SUCCESS;
  merge_clock(host_clock, queue_clocks[queue]);
  return NEXT(clFinish)(queue);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, size_t capacity, void* result, size_t* size) {
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && is_lost)
    return return_info(cl_int{CL_OUT_OF_RESOURCES}, result, size);
  const cl_int status = NEXT(clGetEventInfo)(event, name, capacity, result, size);
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && *static_cast<cl_int*>(result) == CL_COMPLETE)
    merge_clock(host_clock, marker_clocks[event]);
  return status;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)

// The entry point, which Oclgrind calls once its context exists. It serves one `SimulationRequest`, and ends the
// process before Oclgrind's program reads its own simulation file.

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "core/trace/trace_json.h"
#include "tracer/simulation_observer.h"

namespace gpuworth::tracer {
namespace {

constexpr uint8_t cbor_array_start = 0x9F;
constexpr uint8_t cbor_array_end = 0xFF;

void write_result_bytes(const std::vector<uint8_t>& bytes) {
  if (write(simulation_result_descriptor, bytes.data(), bytes.size()) != std::ssize(bytes)) std::_Exit(EXIT_FAILURE);
}

void write_error_trace(const std::string& error) {
  KernelTrace trace;
  trace.error = error;
  write_result_bytes(nlohmann::json::to_cbor(trace));
}

/// Compiles each distinct source once. Programs and kernels last until the process ends.
class KernelCache {
 public:
  KernelCache(const oclgrind::Context& context, bool is_optimized) : context_(context), is_optimized_(is_optimized) {}

  /// Throws `std::runtime_error` with the compiler's log.
  oclgrind::Kernel& get_kernel(const KernelSource& source) {
    const std::string text = source.get_full_text();
    const auto [entry, is_new] = programs_.try_emplace(text, &context_, text);
    oclgrind::Program& program = entry->second;
    if (is_new)
      program.build(oclgrind::Program::BUILD, is_optimized_ ? "-cl-std=CL1.2 -w" : "-cl-std=CL1.2 -w -cl-opt-disable");
    if (program.getBuildStatus() != CL_BUILD_SUCCESS) throw std::runtime_error(program.getBuildLog());
    oclgrind::Kernel*& kernel = kernels_[{&program, source.entry}];
    if (kernel == nullptr) kernel = program.createKernel(source.entry);
    if (kernel == nullptr)
      throw std::runtime_error("there is no kernel named " + source.entry + " that can be simulated");
    return *kernel;
  }

 private:
  const oclgrind::Context& context_;
  bool is_optimized_;
  std::map<std::string, oclgrind::Program> programs_;
  std::map<std::pair<const oclgrind::Program*, std::string>, oclgrind::Kernel*> kernels_;
};

void require_matching_parameters(const oclgrind::Kernel& kernel, const RecordedLaunch& launch) {
  bool is_match = kernel.getNumArguments() == launch.bindings.size() + launch.scalar_bits.size();
  for (unsigned index = 0; is_match && index < kernel.getNumArguments(); ++index) {
    const unsigned space = kernel.getArgumentAddressQualifier(index);
    is_match = index < launch.bindings.size()
                   ? space == CL_KERNEL_ARG_ADDRESS_GLOBAL || space == CL_KERNEL_ARG_ADDRESS_CONSTANT
                   : space == CL_KERNEL_ARG_ADDRESS_PRIVATE && kernel.getArgumentSize(index) == sizeof(uint32_t);
  }
  if (is_match) return;
  throw std::runtime_error("the parameters of " + launch.source.entry + " must be " +
                           std::to_string(launch.bindings.size()) + " global buffers and then " +
                           std::to_string(launch.scalar_bits.size()) + " 32-bit scalars");
}

void set_arguments(oclgrind::Kernel& kernel, const RecordedLaunch& launch, const std::vector<size_t>& addresses) {
  unsigned index = 0;
  const auto set_next = [&](auto value) {
    kernel.setArgument(index++, {sizeof value, 1, reinterpret_cast<unsigned char*>(&value)});
  };
  for (const RecordedBinding& binding : launch.bindings) set_next(addresses.at(binding.buffer_index) + binding.offset);
  for (const uint32_t bits : launch.scalar_bits) set_next(bits);
}

[[noreturn]] void simulate_recording(oclgrind::Context& context, const SimulationRequest& request,
                                     const LaunchRecording& recording, KernelCache& kernels) {
  KernelTrace trace;
  SimulationObserver observer(&context, request, trace);
  context.registerPlugin(&observer);
  std::vector<size_t> addresses;
  for (const RecordedBuffer& buffer : recording.buffers) {
    std::vector<uint8_t> padded = buffer.bytes;
    padded.resize((padded.size() + max_access_bytes - 1) / max_access_bytes * max_access_bytes);
    addresses.push_back(context.getGlobalMemory()->allocateBuffer(padded.size(), 0, padded.data()));
    observer.add_global_array(buffer, addresses.back());
  }
  for (const RecordedLaunch& launch : recording.launches) {
    oclgrind::Kernel& kernel = kernels.get_kernel(launch.source);
    set_arguments(kernel, launch, addresses);
    observer.begin_launch(launch, kernel);
    const auto [width, height, depth] = launch.group_size;
    const oclgrind::Size3 global_size(width * launch.group_count[0], height * launch.group_count[1],
                                      depth * launch.group_count[2]);
    oclgrind::KernelInvocation::run(&context, &kernel, global_size.y * global_size.z == 1 ? 1 : 3, {0, 0, 0},
                                    global_size, {width, height, depth});
  }
  trace.is_complete = true;
  exit_with_trace(trace);
}

/// Simulates in a child process, which can exit in the middle of a kernel.
void write_trace(oclgrind::Context& context, const SimulationRequest& request, const LaunchRecording& recording,
                 KernelCache& kernels) {
  try {
    for (const RecordedLaunch& launch : recording.launches)
      require_matching_parameters(kernels.get_kernel(launch.source), launch);
  } catch (const std::runtime_error& error) {
    return write_error_trace(error.what());
  }
  const pid_t child = fork();
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    simulate_recording(context, request, recording, kernels);
  }
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child || status != 0) write_error_trace("the simulation crashed");
}

}  // namespace

void exit_with_trace(const KernelTrace& trace) {
  write_result_bytes(nlohmann::json::to_cbor(trace));
  std::_Exit(EXIT_SUCCESS);
}

}  // namespace gpuworth::tracer

extern "C" void initializePlugins(oclgrind::Context* context) {
  using namespace gpuworth::tracer;
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  const rlimit no_core_dumps{};
  setrlimit(RLIMIT_CORE, &no_core_dumps);

  const auto request = nlohmann::json::from_cbor(stdin).get<gpuworth::SimulationRequest>();
  KernelCache kernels(*context, request.is_optimized);
  write_result_bytes({cbor_array_start});
  for (const gpuworth::LaunchRecording& recording : request.recordings)
    write_trace(*context, request, recording, kernels);
  write_result_bytes({cbor_array_end});
  std::_Exit(EXIT_SUCCESS);
}

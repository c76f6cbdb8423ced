#pragma once

#include "core/trace/simulation.h"
#include "tracer/hazard_detector.h"
#include "tracer/oclgrind_api.h"
#include "tracer/request_recorder.h"

namespace gpuworth::tracer {

/// Sends the trace to the program, and ends this process.
[[noreturn]] void exit_with_trace(const KernelTrace& trace);

/// Turns Oclgrind's callbacks into a trace. Oclgrind cannot abort a kernel, so past a limit this calls
/// `exit_with_trace`.
class SimulationObserver final : public oclgrind::Plugin {
 public:
  SimulationObserver(const oclgrind::Context* context, const SimulationRequest& request, KernelTrace& trace)
      : Plugin(context), request_(request), trace_(trace), hazards_(trace), requests_(trace) {}

  void add_global_array(const RecordedBuffer& buffer, size_t address);
  /// Both must outlive the launch.
  void begin_launch(const RecordedLaunch& launch, const oclgrind::Kernel& kernel);

  [[nodiscard]] bool isThreadSafe() const override { return false; }
  void log(oclgrind::MessageType type, const char* message) override;
  void instructionExecuted(const oclgrind::WorkItem* item, const llvm::Instruction* instruction,
                           const oclgrind::TypedValue& result) override;
  void workGroupBegin(const oclgrind::WorkGroup* group) override;
  void workGroupBarrier(const oclgrind::WorkGroup* group, uint32_t flags) override;
  void workGroupComplete(const oclgrind::WorkGroup* group) override;
  void workItemComplete(const oclgrind::WorkItem* /*item*/) override { has_finished_thread_ = true; }
  void memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem* item, size_t address, size_t size) override;
  void memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkItem* item, size_t address, size_t size,
                   const uint8_t* data) override;
  void memoryAtomicLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem* item, oclgrind::AtomicOp operation,
                        size_t address, size_t size) override;
  // These two are `async_work_group_copy`, of which only the bounds are checked.
  void memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkGroup* group, size_t address,
                  size_t size) override;
  void memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkGroup* group, size_t address, size_t size,
                   const uint8_t* data) override;

 private:
  /// Sets the access's array and offset. False if it is out of bounds, or not in one of the trace's arrays.
  bool resolve_address(const oclgrind::Memory& memory, size_t address, MemoryAccess& access);
  void observe_access(StepKind kind, const oclgrind::Memory& memory, const oclgrind::WorkItem& item, size_t address,
                      size_t size, const uint8_t* stored_data);
  [[noreturn]] void exit_early();

  const SimulationRequest& request_;
  KernelTrace& trace_;
  HazardDetector hazards_;
  RequestRecorder requests_;
  const RecordedLaunch* launch_ = nullptr;
  std::vector<std::pair<const llvm::Value*, size_t>> shared_variables_;  ///< Each with its index in the trace's arrays.
  std::map<std::pair<unsigned, size_t>, size_t> array_indices_;          ///< By address space and Oclgrind's buffer.
  size_t instruction_count_ = 0;
  size_t invalid_access_count_ = 0;
  bool has_finished_thread_ = false;
};

}  // namespace gpuworth::tracer

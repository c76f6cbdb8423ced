#include "tracer/simulation_observer.h"

#include <algorithm>

namespace gpuworth::tracer {
namespace {

/// Oclgrind formats a message for each, which is slow.
constexpr size_t max_invalid_access_count = 256;
/// Of one warp between two barriers. It bounds the memory that an infinite loop takes.
constexpr size_t max_pending_request_count = 500'000;
/// Oclgrind's global and local addresses have the buffer's number above this many bits of offset.
constexpr size_t address_offset_bits = sizeof(size_t) == 8 ? 48 : 24;

// LLVM's C API, unlike its classes, is the same in every version that Oclgrind may be built on.
LLVMValueRef wrap_value(const void* value) { return static_cast<LLVMValueRef>(const_cast<void*>(value)); }

MemoryAccess make_access(StepKind kind, const llvm::Instruction* instruction, size_t size) {
  if (instruction == nullptr) return {.kind = kind, .size = size};
  return {.kind = kind,
          .size = size,
          .instruction = instruction,
          .line = LLVMGetDebugLocLine(wrap_value(instruction)),
          .column = LLVMGetDebugLocColumn(wrap_value(instruction))};
}

TracedArray describe_shared_variable(LLVMValueRef variable, size_t byte_count, const std::string& entry) {
  size_t name_length = 0;
  const char* name_data = LLVMGetValueName2(variable, &name_length);
  std::string_view name(name_data, name_length);
  if (name.starts_with(entry + '.')) name.remove_prefix(entry.size() + 1);

  size_t element_count = 1;
  size_t row_length = 1;
  for (LLVMTypeRef type = LLVMGlobalGetValueType(variable); LLVMGetTypeKind(type) == LLVMArrayTypeKind;
       type = LLVMGetElementType(type)) {
    row_length = std::max(LLVMGetArrayLength(type), 1U);
    element_count *= row_length;
  }
  const size_t element_bytes = byte_count / element_count;
  return {std::string(name.substr(0, max_trace_text_bytes)), MemorySpace::shared, byte_count,
          row_length * element_bytes, element_bytes};
}

}  // namespace

void SimulationObserver::add_global_array(const RecordedBuffer& buffer, size_t address) {
  array_indices_[{oclgrind::AddrSpaceGlobal, address >> address_offset_bits}] = trace_.arrays.size();
  trace_.arrays.push_back(
      {buffer.name, MemorySpace::global, buffer.bytes.size(), buffer.row_bytes, buffer.element_bytes});
}

void SimulationObserver::begin_launch(const RecordedLaunch& launch, const oclgrind::Kernel& kernel) {
  launch_ = &launch;
  if (trace_.group_size == 0) trace_.group_size = launch.group_size[0] * launch.group_size[1];
  hazards_.begin_launch();
  requests_.begin_launch(launch.source.text);

  // In the order of their declarations. The kernel's own list is sorted by address.
  shared_variables_.clear();
  LLVMModuleRef module = LLVMGetGlobalParent(wrap_value(kernel.getFunction()));
  for (LLVMValueRef variable = LLVMGetFirstGlobal(module); variable != nullptr;
       variable = LLVMGetNextGlobal(variable)) {
    const auto entry = std::find_if(kernel.values_begin(), kernel.values_end(),
                                    [&](const auto& candidate) { return wrap_value(candidate.first) == variable; });
    if (entry == kernel.values_end() || LLVMGetPointerAddressSpace(LLVMTypeOf(variable)) != oclgrind::AddrSpaceLocal)
      continue;
    shared_variables_.emplace_back(entry->first, trace_.arrays.size());
    trace_.arrays.push_back(describe_shared_variable(variable, entry->second.size, launch.source.entry));
    if (trace_.arrays.size() <= max_trace_arrays && entry->second.size <= max_traced_array_bytes) continue;
    trace_.error = "the kernel has more than " + std::to_string(max_trace_arrays) + " arrays, or one of over " +
                   std::to_string(max_traced_array_bytes) + " bytes";
    exit_with_trace(trace_);
  }
}

void SimulationObserver::exit_early() {
  requests_.end_group();
  exit_with_trace(trace_);
}

void SimulationObserver::log(oclgrind::MessageType /*type*/, const char* message) {
  std::string_view text(message);
  if (!text.starts_with("OCLGRIND FATAL ERROR")) return;
  text.remove_prefix(text.find('\n') + 1);
  trace_.error = "the kernel cannot be simulated: " + std::string(text.substr(0, text.find('\n')));
  exit_with_trace(trace_);
}

void SimulationObserver::instructionExecuted(const oclgrind::WorkItem* /*item*/,
                                             const llvm::Instruction* /*instruction*/,
                                             const oclgrind::TypedValue& /*result*/) {
  if (++instruction_count_ > request_.max_instruction_count ||
      requests_.get_pending_request_count() > max_pending_request_count)
    exit_early();
}

void SimulationObserver::workGroupBegin(const oclgrind::WorkGroup* group) {
  if (!request_.counts_requests && !trace_.hazards.empty()) exit_early();
  has_finished_thread_ = false;
  hazards_.begin_group();
  std::erase_if(array_indices_, [](const auto& entry) { return entry.first.first == oclgrind::AddrSpaceLocal; });
  for (const auto& [variable, index] : shared_variables_)
    array_indices_[{oclgrind::AddrSpaceLocal, group->getLocalMemoryAddress(variable) >> address_offset_bits}] = index;
}

void SimulationObserver::workGroupBarrier(const oclgrind::WorkGroup* group, uint32_t flags) {
  const MemoryAccess barrier = make_access(StepKind::barrier, group->getCurrentBarrier(), 0);
  if (request_.counts_requests) requests_.add_barrier(barrier);
  if ((flags & CLK_LOCAL_MEM_FENCE) != 0) hazards_.synchronize(MemorySpace::shared);
  if ((flags & CLK_GLOBAL_MEM_FENCE) != 0) hazards_.synchronize(MemorySpace::global);
  if (has_finished_thread_) hazards_.add_hazard({HazardKind::divergent_barrier, "", {barrier.line}, {barrier.kind}, 0});
  if (!request_.counts_requests && !trace_.hazards.empty()) exit_early();
}

void SimulationObserver::workGroupComplete(const oclgrind::WorkGroup* /*group*/) { requests_.end_group(); }

bool SimulationObserver::resolve_address(const oclgrind::Memory& memory, size_t address, MemoryAccess& access) {
  const unsigned address_space = memory.getAddressSpace();
  // Rounded to the nearest buffer, so that a negative index counts against its own array.
  const size_t buffer = (address + (size_t{1} << (address_offset_bits - 1))) >> address_offset_bits;
  const auto found = array_indices_.find({address_space, buffer});
  const TracedArray* array = found != array_indices_.end() ? &trace_.arrays[found->second] : nullptr;
  if (array == nullptr) {
    if (memory.isAddressValid(address, access.size)) return false;
    access.offset = static_cast<int64_t>(memory.extractOffset(address));
  } else {
    access.array = found->second;
    access.offset = static_cast<int64_t>(address - (buffer << address_offset_bits));
    // Global buffers are padded to 16 bytes, so a vector load may extend past the last element.
    const size_t checked_bytes = access.kind == StepKind::load ? 1 : access.size;
    if (access.offset >= 0 && access.offset + checked_bytes <= array->byte_count &&
        memory.isAddressValid(address, access.size))
      return true;
  }
  const std::string name =
      array != nullptr ? array->name : std::string("a ") + oclgrind::getAddressSpaceName(address_space) + " array";
  hazards_.add_hazard({HazardKind::out_of_bounds, name, {access.line}, {access.kind}, access.offset});
  if (++invalid_access_count_ == max_invalid_access_count) exit_early();
  return false;
}

void SimulationObserver::observe_access(StepKind kind, const oclgrind::Memory& memory, const oclgrind::WorkItem& item,
                                        size_t address, size_t size, const uint8_t* stored_data) {
  if (memory.getAddressSpace() == oclgrind::AddrSpacePrivate && memory.isAddressValid(address, size)) return;
  MemoryAccess access = make_access(kind, item.getCurrentInstruction(), size);
  if (!resolve_address(memory, address, access)) return;
  const oclgrind::Size3 local_id = item.getLocalID();
  access.thread = local_id.y * launch_->group_size[0] + local_id.x;
  LLVMValueRef load = LLVMIsALoadInst(wrap_value(item.getCurrentInstruction()));
  hazards_.check_access(access, load != nullptr && LLVMGetVolatile(load) != 0,
                        static_cast<const uint8_t*>(memory.getPointer(address)), stored_data);
  if (request_.counts_requests) requests_.add_access(access);
}

void SimulationObserver::memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem* item, size_t address,
                                    size_t size) {
  observe_access(StepKind::load, *memory, *item, address, size, nullptr);
}

void SimulationObserver::memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkItem* item, size_t address,
                                     size_t size, const uint8_t* data) {
  observe_access(StepKind::store, *memory, *item, address, size, data);
}

void SimulationObserver::memoryAtomicLoad(const oclgrind::Memory* memory, const oclgrind::WorkItem* item,
                                          oclgrind::AtomicOp /*operation*/, size_t address, size_t size) {
  observe_access(StepKind::atomic, *memory, *item, address, size, nullptr);
}

void SimulationObserver::memoryLoad(const oclgrind::Memory* memory, const oclgrind::WorkGroup* group, size_t address,
                                    size_t size) {
  MemoryAccess access = make_access(StepKind::load, group->getCurrentBarrier(), size);
  resolve_address(*memory, address, access);
}

void SimulationObserver::memoryStore(const oclgrind::Memory* memory, const oclgrind::WorkGroup* group, size_t address,
                                     size_t size, const uint8_t* /*data*/) {
  MemoryAccess access = make_access(StepKind::store, group->getCurrentBarrier(), size);
  resolve_address(*memory, address, access);
}

}  // namespace gpuworth::tracer

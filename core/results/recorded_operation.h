#pragma once

#include "core/base/json_limits.h"
#include "core/operations/operation_descriptor.h"

namespace gpuworth {

/// Stands in for an operation that a result file names and this program lacks, such as a plugin's. It knows only the
/// sizes, bytes and FLOPs of the file's own problems, which is enough to report their times, and cannot run.
class RecordedOperation : public OperationDescriptor {
 public:
  /// `report` is the whole file. Throws a JSON exception or `InputError` if it is damaged.
  RecordedOperation(std::string recorded_name, const ParsedJson& report);
  RecordedOperation(const RecordedOperation&) = delete;
  RecordedOperation& operator=(const RecordedOperation&) = delete;
  ~RecordedOperation() = default;

 private:
  struct RecordedProblem {
    Shape shape;
    ProblemSize size;
    size_t byte_count = 0;
    double flop_count = 0;
  };

  static const RecordedOperation& get_owner(const Shape& shape);
  /// An empty one for a shape that the file lacks.
  static RecordedProblem find_problem(const Shape& shape);

  std::string name_storage_;
  size_t input_count_ = 0;
  std::vector<RecordedProblem> problems_;
};

}  // namespace gpuworth

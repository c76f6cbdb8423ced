#pragma once

#include "core/operations/operation_descriptor.h"
#include "core/problem/inputs.h"

/// From a problem as the user states it to its shape and its generated inputs. Errors are `InputError`s.
namespace gpuworth {

ProblemSize parse_size(const OperationDescriptor& operation, std::string_view text);

/// With the operation's default element type, and no batch.
Shape make_shape(const OperationDescriptor& operation, const ProblemSize& size);
/// The shape of a problem that has no files. Throws if it is invalid or cannot fit in memory.
Shape get_generated_shape(const Problem& problem);
Inputs generate_inputs(const Shape& shape, Fill fill, uint64_t seed);

/// Throws if the problem has an option, or a number of files, that its operation does not take.
void require_valid_options(const Problem& problem);
/// Throws, giving `reason`, if the problem has --header, --columns or --decimal.
void require_no_table_options(const Problem& problem, std::string_view reason);
/// Throws if an array is empty or past its limit, or if the arrays cannot fit in memory together.
void require_capacity(const Shape& shape);

}  // namespace gpuworth

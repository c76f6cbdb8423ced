#include "backends/gl/program.h"

#include <algorithm>
#include <array>

#include "backends/gl/buffer.h"
#include "backends/gl/shader_text.h"
#include "core/base/error.h"
#include "core/problem/shape.h"

namespace gpuworth::gl {
namespace {

void set_uniform(GLint location, uint32_t value) { glUniform1ui(location, value); }
void set_uniform(GLint location, int32_t value) { glUniform1i(location, value); }
void set_uniform(GLint location, float value) { glUniform1f(location, value); }
void set_uniform(GLint location, gpu::GridSize value) { glUniform3ui(location, value[0], value[1], value[2]); }

size_t get_max_group_count_x() {
  GLint count = 0;
  glGetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, 0, &count);
  return std::max(count, 65'535);  // What GL guarantees. A lost context answers nothing.
}

GLuint create_program(const std::string& text) {
  const char* characters = text.c_str();
  return glCreateShaderProgramv(GL_COMPUTE_SHADER, 1, &characters);
}

}  // namespace

Program::Program(const KernelSource& source, GlApi api, gpu::DispatchSplitter* splitter)
    : splitter_(splitter),
      max_group_count_x_(get_max_group_count_x()),
      name_(create_program(make_shader_text(source, api, is_splittable()))) {
  GLint linked = GL_FALSE;
  glGetProgramiv(name_, GL_LINK_STATUS, &linked);
  if (linked == GL_TRUE) return;
  GLint length = 0;
  glGetProgramiv(name_, GL_INFO_LOG_LENGTH, &length);
  std::string log(length, '\0');
  glGetProgramInfoLog(name_, length, &length, log.data());
  glDeleteProgram(name_);
  throw MethodError(Status::failed, "{} does not compile: {}", source.entry, log.substr(0, length));
}

size_t Program::get_max_group_size() const {
  std::array<GLint, 3> size{};
  glGetProgramiv(name_, GL_COMPUTE_WORK_GROUP_SIZE, size.data());
  return size[0] * size[1] * size[2];
}

std::function<void()> Program::bind(const gpu::Arguments& arguments, gpu::LaunchGeometry geometry) {
  const gpu::GridSize grid{geometry.group_count, geometry.group_count_y, geometry.group_count_z};
  const auto calibration = splitter_ != nullptr ? calibrations_.get_calibration(arguments, geometry) : nullptr;
  return [this, kept = shared_from_this(), arguments, grid, calibration] {
    glUseProgram(name_);
    GLuint index = 0;
    for (const gpu::Binding& binding : arguments.buffers) bind_range(binding.number.value_or(index++), binding);
    for (const Scalar& scalar : arguments.scalars) {
      std::visit([&](auto value) { set_uniform(glGetUniformLocation(name_, scalar.name.c_str()), value); },
                 scalar.value);
    }
    if (!is_splittable()) return glDispatchCompute(grid[0], grid[1], grid[2]);
    set_uniform(glGetUniformLocation(name_, grid_size_uniform), grid);
    if (splitter_ == nullptr) return dispatch_range({{}, grid});
    splitter_->enqueue_launch(grid, *calibration, [this](const gpu::GroupRange& range) { dispatch_range(range); });
  };
}

bool Program::is_splittable() const { return splitter_ != nullptr || max_group_count_x_ < max_operand_size; }

void Program::dispatch_range(const gpu::GroupRange& range) const {
  const auto [x, y, z] = range.offset;
  for (size_t first = 0; first < range.count[0]; first += max_group_count_x_) {
    set_uniform(glGetUniformLocation(name_, group_offset_uniform), gpu::GridSize{x + first, y, z});
    glDispatchCompute(std::min(max_group_count_x_, range.count[0] - first), range.count[1], range.count[2]);
  }
}

}  // namespace gpuworth::gl

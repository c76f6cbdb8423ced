#include "backends/gl/context.h"

#include <array>

#include "core/base/error.h"

namespace gpuworth::gl {
namespace {

EGLConfig choose_config(EGLDisplay display, GlApi api) {
  EGLConfig config = EGL_NO_CONFIG_KHR;
  if (epoxy_has_egl_extension(display, "EGL_KHR_no_config_context")) return config;
  const std::array<EGLint, 5> attributes{EGL_RENDERABLE_TYPE, api == GlApi::es ? EGL_OPENGL_ES3_BIT : EGL_OPENGL_BIT,
                                         EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE};
  EGLint config_count = 0;
  eglChooseConfig(display, attributes.data(), &config, 1, &config_count);
  return config;
}

/// With reset notification if the driver has it. Robust buffer access is not requested, since it can slow shaders.
EGLContext create_context(EGLDisplay display, GlApi api) {
  const bool is_es = api == GlApi::es;
  const EGLint reset_strategy =
      is_es ? EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_EXT : EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY_KHR;
  for (const EGLint optional_attribute : {reset_strategy, EGL_NONE}) {
    const std::array<EGLint, 7> attributes{
        EGL_CONTEXT_MAJOR_VERSION, is_es ? 3 : 4, EGL_CONTEXT_MINOR_VERSION, is_es ? 1 : 3, optional_attribute,
        EGL_LOSE_CONTEXT_ON_RESET, EGL_NONE};
    EGLContext context = eglCreateContext(display, choose_config(display, api), EGL_NO_CONTEXT, attributes.data());
    if (context != EGL_NO_CONTEXT) return context;
  }
  return EGL_NO_CONTEXT;
}

/// Null if the current context has no such query.
PFNGLGETGRAPHICSRESETSTATUSPROC find_reset_query() {
  const bool is_desktop = epoxy_is_desktop_gl();
  if (epoxy_has_gl_extension(is_desktop ? "GL_ARB_robustness" : "GL_EXT_robustness")) {
    if (is_desktop) return [] { return glGetGraphicsResetStatusARB(); };
    return [] { return glGetGraphicsResetStatusEXT(); };
  }
  if (epoxy_has_gl_extension("GL_KHR_robustness") || epoxy_gl_version() >= (is_desktop ? 45 : 32))
    return [] { return glGetGraphicsResetStatus(); };
  return nullptr;
}

std::string_view describe_reset(GLenum status) {
  if (status == GL_GUILTY_CONTEXT_RESET) return "because a kernel faulted or exceeded the watchdog's time limit";
  return status == GL_INNOCENT_CONTEXT_RESET ? "because of another program" : "and the driver gives no cause";
}

}  // namespace

Context::Context(EGLDisplay display, GlApi api) : display_(display) {
  if (eglInitialize(display_, nullptr, nullptr) == EGL_TRUE &&
      eglBindAPI(api == GlApi::es ? EGL_OPENGL_ES_API : EGL_OPENGL_API) == EGL_TRUE)
    context_ = create_context(display_, api);
  if (context_ == EGL_NO_CONTEXT || eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context_) != EGL_TRUE) {
    if (context_ != EGL_NO_CONTEXT) eglDestroyContext(display_, context_);
    throw MethodError(Status::unavailable, "the device has no {} context", get_api_name(api));
  }
  get_reset_status_ = find_reset_query();
}

Context::~Context() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglDestroyContext(display_, context_);
}

void Context::check_execution() {
  // The driver reports a reset only until it has recovered, but the context stays lost.
  if (reset_status_ == GL_NO_ERROR && get_reset_status_ != nullptr) reset_status_ = get_reset_status_();
  if (reset_status_ != GL_NO_ERROR)
    throw MethodError(Status::failed, "the GL context was lost: the GPU was reset {}", describe_reset(reset_status_));
  check("running");
}

const char* get_api_name(GlApi api) { return api == GlApi::es ? "OpenGL ES 3.1" : "OpenGL 4.3"; }

std::string get_gl_string(GLenum name) { return reinterpret_cast<const char*>(glGetString(name)); }

void check(std::string_view doing) {
  const GLenum error = glGetError();
  if (error == GL_OUT_OF_MEMORY) throw MethodError(Status::unsupported, "GL ran out of memory while {}", doing);
  if (error == GL_CONTEXT_LOST)
    throw MethodError(Status::failed, "the GL context was lost while {}: the GPU was reset", doing);
  if (error != GL_NO_ERROR) throw MethodError(Status::failed, "GL error {:#x} while {}", error, doing);
}

}  // namespace gpuworth::gl

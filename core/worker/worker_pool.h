#pragma once

#include <map>

#include "core/worker/protocol.h"

namespace gpuworth {

class WorkerServer;
class WorkerProcess;

/// How long a worker may stay in `stage` of `request` before it is killed.
Milliseconds get_stage_timeout(const Request& request, Stage stage, Milliseconds run_timeout);

/// Named worker processes, started when first needed, of which one works at a time. A worker that crashes, fails or
/// passes its timeout gives a `MethodError`, and is replaced at its next request.
class WorkerPool {
 public:
  using CancellationCheck = std::function<bool()>;

  /// While it waits, the pool polls `is_cancelled`; if that says so, the call throws `Cancelled`. With
  /// `runs_in_process` there are no processes, and so no crash recovery and no timeout.
  WorkerPool(const BackendRegistry& registry, bool runs_in_process, CancellationCheck is_cancelled,
             StageListener on_stage);
  ~WorkerPool();

  /// `run_timeout` limits each `Stage::running` of a request that has one.
  template <class TypedRequest>
  TypedRequest::Reply call(const std::string& worker_name, const TypedRequest& request, Milliseconds run_timeout = {}) {
    return std::get<typename TypedRequest::Reply>(exchange(worker_name, request, run_timeout));
  }
  /// Does nothing unless the worker is running. A worker that dies of it holds nothing and runs nothing.
  void notify(const std::string& worker_name, const Request& request);

  [[nodiscard]] std::vector<std::string> get_worker_names() const;
  void stop(const std::string& worker_name);
  void stop_all();
  void throw_if_cancelled() const;

 private:
  /// One of the two.
  struct WorkerSlot {
    std::unique_ptr<WorkerProcess> process;
    std::unique_ptr<WorkerServer> in_process_server;
  };

  Response exchange(const std::string& worker_name, const Request& request, Milliseconds run_timeout);
  Response wait_for_reply(std::unique_ptr<WorkerProcess>& process, const Request& request, Milliseconds run_timeout);

  const BackendRegistry& registry_;
  bool runs_in_process_;
  CancellationCheck is_cancelled_;
  StageListener on_stage_;
  std::map<std::string, WorkerSlot> slots_;
};

}  // namespace gpuworth

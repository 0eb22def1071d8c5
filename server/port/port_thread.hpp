#pragma once

#include <boost/asio/io_context.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/steady_timer.hpp>
#include <memory>
#include <mutex>
#include <thread>
#include <unordered_set>

#include "base/clock.hpp"

namespace orrery::server {

class Connection;

/// A thread that serves some of the port's connections. One timer checks all of their deadlines.
class PortThread {
 public:
  /// Takes tasks for the thread from any other. It may outlive the thread, and then drops them.
  class Inbox {
   public:
    explicit Inbox(boost::asio::io_context& context) : context_(&context) {}

    template <class Task>
    void post(Task task) {
      const std::lock_guard lock(mutex_);
      if (context_ != nullptr) boost::asio::post(*context_, std::move(task));
    }

    void close() {
      const std::lock_guard lock(mutex_);
      context_ = nullptr;
    }

   private:
    std::mutex mutex_;
    boost::asio::io_context* context_;
  };

  PortThread();
  /// Waits for the connections to close, and stops them first if `stop` has not been called.
  ~PortThread();

  /// Asks each connection to close, and cuts off those that are open at the deadline.
  void stop(Time deadline);

  [[nodiscard]] const std::shared_ptr<Inbox>& inbox() const { return inbox_; }
  [[nodiscard]] boost::asio::io_context& context() { return context_; }

  // These are called on the thread itself.
  void add(std::shared_ptr<Connection> connection);
  void remove(const std::shared_ptr<Connection>& connection);

 private:
  void run();
  void run_handlers();
  void schedule_check();

  boost::asio::io_context context_{1};
  boost::asio::steady_timer timer_{context_};
  std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>(context_);
  std::unordered_set<std::shared_ptr<Connection>> connections_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace orrery::server

#pragma once

#include <curl/curl.h>

#include <atomic>
#include <chrono>
#include <memory>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/certificates.hpp"

namespace orrery::server {

/// The PEM files of a TLS client. A path that was not given is empty.
struct HttpTlsFiles {
  /// The only authorities that are trusted.
  std::string ca;
  std::string cert;
  std::string key;
};

struct HttpRequest {
  const char* method = "GET";
  std::string url;
  std::vector<std::string> headers;
  std::string body;
  /// It includes the time to resolve the name and to connect, which may take half of it.
  std::chrono::milliseconds timeout{1000};
};

struct HttpResponse {
  /// 0 if no whole response came.
  long status = 0;
  /// An empty object unless the body is a JSON object.
  nlohmann::json json = nlohmann::json::object();
  /// What to say if this is not the response that was wanted.
  std::string summary;
  /// How many times the request may have reached the server. It is sent again if a connection that
  /// was kept alive closes with no response.
  int sends = 0;
  /// Whether the server closed the connection with no response.
  bool hung_up = false;

  /// The string at that JSON pointer, or an empty string.
  [[nodiscard]] std::string text_at(const std::string& pointer) const;
};

/// Makes one JSON request at a time, and keeps its connections alive. It uses no proxy and follows
/// no redirect. It reads its TLS files again as they are renewed.
class HttpClient {
 public:
  /// Throws `std::runtime_error` if a file is unusable.
  explicit HttpClient(HttpTlsFiles files);

  HttpResponse send(const HttpRequest& request);
  /// Makes the request in progress, and all later ones, fail at once. Any thread may call it.
  void cancel();
  [[nodiscard]] bool cancelled() const { return cancelled_; }

 private:
  bool load_tls_files();
  void set_tls_options(CURL* transfer);
  CURLcode perform(CURL* transfer);

  HttpTlsFiles files_;
  SecretFile authorities_;
  Certificates identity_;
  FileReload reload_{"coordinator's TLS files"};
  std::unique_ptr<CURLM, CURLMcode (*)(CURLM*)> connections_;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace orrery::server

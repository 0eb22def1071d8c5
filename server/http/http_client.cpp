#include "http/http_client.hpp"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <array>
#include <stdexcept>

#include "base/pem.hpp"
#include "base/text.hpp"

namespace orrery::server {
namespace {

constexpr std::size_t max_response_bytes = std::size_t{1} << 20;
constexpr std::size_t max_summary_bytes = 400;

CURLM* make_connection_pool() {
  static const CURLcode initialised = curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* pool = initialised == CURLE_OK ? curl_multi_init() : nullptr;
  if (pool == nullptr) throw std::runtime_error("libcurl could not start");
  return pool;
}

std::size_t append_to_body(char* data, std::size_t /*one*/, std::size_t size, void* body) noexcept {
  std::string& text = *static_cast<std::string*>(body);
  if (text.size() + size > max_response_bytes) return 0;
  text.append(data, size);
  return size;
}

int count_send(void* sends, char* /*ip*/, char* /*own_ip*/, int /*port*/, int /*own_port*/) {
  ++*static_cast<int*>(sends);
  return CURL_PREREQFUNC_OK;
}

void set_blob(CURL* transfer, CURLoption option, std::string& text) {
  curl_blob blob{text.data(), text.size(), CURL_BLOB_COPY};
  curl_easy_setopt(transfer, option, &blob);
}

void set_request_options(CURL* transfer, const HttpRequest& request) {
  const long timeout = request.timeout.count();
  curl_easy_setopt(transfer, CURLOPT_URL, request.url.c_str());
  curl_easy_setopt(transfer, CURLOPT_CUSTOMREQUEST, request.method);
  if (!request.body.empty()) curl_easy_setopt(transfer, CURLOPT_POSTFIELDS, request.body.c_str());
  curl_easy_setopt(transfer, CURLOPT_TIMEOUT_MS, timeout);
  curl_easy_setopt(transfer, CURLOPT_CONNECTTIMEOUT_MS, timeout / 2);
  curl_easy_setopt(transfer, CURLOPT_USERAGENT, "orreryd/" ORRERY_VERSION);
  curl_easy_setopt(transfer, CURLOPT_PROXY, "");
  curl_easy_setopt(transfer, CURLOPT_NOSIGNAL, 1L);
  // HTTP/2 would go on using a connection on which a request has timed out.
  curl_easy_setopt(transfer, CURLOPT_HTTP_VERSION, long{CURL_HTTP_VERSION_1_1});
  // A server that restarts may have a new address under its old name.
  curl_easy_setopt(transfer, CURLOPT_DNS_CACHE_TIMEOUT, 0L);
  // Without this, a request that times out still waits for a resolver that does not answer.
  curl_easy_setopt(transfer, CURLOPT_QUICK_EXIT, 1L);
}

void read_body(HttpResponse& response, const std::string& body) {
  nlohmann::json parsed = nlohmann::json::parse(body, nullptr, false);
  if (parsed.is_object()) response.json = std::move(parsed);
  // etcd, Kubernetes and Agones all explain an error in this field.
  std::string reason = response.text_at("/message");
  if (reason.empty()) reason = std::string(absl::StripAsciiWhitespace(body));
  response.summary =
      fmt::format("HTTP {}: {}", response.status, one_line(reason.substr(0, max_summary_bytes)));
}

}  // namespace

std::string HttpResponse::text_at(const std::string& pointer) const {
  const nlohmann::json::json_pointer path(pointer);
  return json.contains(path) && json.at(path).is_string() ? json.at(path).get<std::string>() : "";
}

HttpClient::HttpClient(HttpTlsFiles files)
    : files_(std::move(files)), connections_(make_connection_pool(), curl_multi_cleanup) {
  load_tls_files();
}

bool HttpClient::load_tls_files() {
  SecretFile authorities = read_again(files_.ca, "authority's certificate", authorities_);
  Certificates identity{.chain = read_again(files_.cert, "certificate", identity_.chain),
                        .key = read_again(files_.key, "key", identity_.key)};
  if (authorities == authorities_ && identity == identity_) return false;
  for (const PemBlock& block : blocks_of(authorities, "CERTIFICATE")) read_certificate(block);
  if (!files_.cert.empty()) make_tls_context(identity);
  authorities_ = std::move(authorities);
  identity_ = std::move(identity);
  return true;
}

void HttpClient::set_tls_options(CURL* transfer) {
  if (files_.ca.empty()) return;
  reload_.attempt([this] { return load_tls_files(); });
  curl_easy_setopt(transfer, CURLOPT_SSLVERSION, long{CURL_SSLVERSION_TLSv1_2});
  curl_easy_setopt(transfer, CURLOPT_CAINFO, nullptr);
  curl_easy_setopt(transfer, CURLOPT_CAPATH, nullptr);
  set_blob(transfer, CURLOPT_CAINFO_BLOB, authorities_.text);
  if (files_.cert.empty()) return;
  set_blob(transfer, CURLOPT_SSLCERT_BLOB, identity_.chain.text);
  set_blob(transfer, CURLOPT_SSLKEY_BLOB, identity_.key.text);
}

CURLcode HttpClient::perform(CURL* transfer) {
  CURLM* pool = connections_.get();
  if (curl_multi_add_handle(pool, transfer) != CURLM_OK) return CURLE_FAILED_INIT;
  int running = 0;
  while (!cancelled_ && curl_multi_perform(pool, &running) == CURLM_OK && running > 0) {
    if (curl_multi_poll(pool, nullptr, 0, 1000, nullptr) != CURLM_OK) break;
  }
  int queued = 0;
  const CURLMsg* finished = curl_multi_info_read(pool, &queued);
  const CURLcode result = finished == nullptr ? CURLE_ABORTED_BY_CALLBACK : finished->data.result;
  curl_multi_remove_handle(pool, transfer);
  return result;
}

HttpResponse HttpClient::send(const HttpRequest& request) {
  HttpResponse response;
  std::string body;
  std::array<char, CURL_ERROR_SIZE> error{};
  const Owned<curl_slist> headers(curl_slist_append(nullptr, "Accept: application/json"),
                                  curl_slist_free_all);
  const Owned<CURL> owned(curl_easy_init(), curl_easy_cleanup);
  CURL* transfer = owned.get();
  if (!headers || transfer == nullptr) throw std::bad_alloc();
  for (const std::string& header : request.headers)
    curl_slist_append(headers.get(), header.c_str());

  set_request_options(transfer, request);
  set_tls_options(transfer);
  curl_easy_setopt(transfer, CURLOPT_HTTPHEADER, headers.get());
  curl_easy_setopt(transfer, CURLOPT_ERRORBUFFER, error.data());
  curl_easy_setopt(transfer, CURLOPT_WRITEFUNCTION, append_to_body);
  curl_easy_setopt(transfer, CURLOPT_WRITEDATA, &body);
  curl_easy_setopt(transfer, CURLOPT_PREREQFUNCTION, count_send);
  curl_easy_setopt(transfer, CURLOPT_PREREQDATA, &response.sends);

  const CURLcode result = perform(transfer);
  if (result == CURLE_OK) {
    curl_easy_getinfo(transfer, CURLINFO_RESPONSE_CODE, &response.status);
    read_body(response, body);
    return response;
  }
  response.hung_up = result == CURLE_GOT_NOTHING || result == CURLE_RECV_ERROR;
  // The details of these hold a duration, which would make each repeat look like a new error.
  const bool is_plain = result == CURLE_OPERATION_TIMEDOUT || result == CURLE_COULDNT_CONNECT;
  response.summary =
      one_line(is_plain || error[0] == 0 ? curl_easy_strerror(result) : error.data());
  return response;
}

void HttpClient::cancel() {
  cancelled_ = true;
  curl_multi_wakeup(connections_.get());
}

}  // namespace orrery::server

#pragma once

#include "../catch.hpp"
#include "programs.hpp"

namespace orrery::e2e {

/// Issues certificates with the openssl command, in a temporary folder.
class CertificateAuthority {
 public:
  struct Identity {
    std::string cert;
    std::string key;
  };

  CertificateAuthority() {
    make("authority", {"-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256"});
  }

  [[nodiscard]] std::string cert() const { return folder_.path("authority.pem"); }

  /// Issues a certificate for 127.0.0.1 and for `name`, which a server or a client can use.
  Identity issue(const std::string& name,
                 const Arguments& key = {"-newkey", "ec", "-pkeyopt",
                                         "ec_paramgen_curve:P-256"}) const {
    return make(name, key + Arguments{"-CA", cert(), "-CAkey", folder_.path("authority.key"),
                                      "-addext", "subjectAltName=IP:127.0.0.1,DNS:" + name,
                                      "-addext", "basicConstraints=CA:FALSE"});
  }

 private:
  Identity make(const std::string& name, const Arguments& flags) const {
    Identity identity{folder_.path(name + ".pem"), folder_.path(name + ".key")};
    const ProcessResult outcome =
        run(Arguments{"openssl", "req", "-x509", "-noenc", "-days", "2", "-subj", "/CN=" + name,
                      "-out", identity.cert, "-keyout", identity.key} +
            flags);
    INFO(outcome.errors);
    REQUIRE(outcome.exit_code == 0);
    return identity;
  }

  Folder folder_;
};

}  // namespace orrery::e2e

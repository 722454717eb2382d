#include "core/remote/curl_library.h"

#ifdef LOUPE_LOADS_CURL
#include <dlfcn.h>
#endif

#include "core/tensor/error.h"

namespace loupe::remote {
namespace {

#ifdef LOUPE_LOADS_CURL

void* loaded_curl() {
    for (const char* name : {"libcurl.so.4", "libcurl-gnutls.so.4", "libcurl.4.dylib"}) {
        if (void* library = ::dlopen(name, RTLD_LAZY | RTLD_LOCAL)) return library;
    }
    throw Error(ErrorKind::NotImplemented, "reading a URL needs libcurl, which is not installed (libcurl4 in Debian)");
}

#define LOUPE_CURL_CALL(name) reinterpret_cast<decltype(&curl_##name)>(::dlsym(loaded_curl(), "curl_" #name))
#else
#define LOUPE_CURL_CALL(name) &curl_##name
#endif

CurlLibrary started_curl() {
    const CurlLibrary library{
        LOUPE_CURL_CALL(global_init),   LOUPE_CURL_CALL(easy_init),    LOUPE_CURL_CALL(easy_reset),
        LOUPE_CURL_CALL(easy_setopt),   LOUPE_CURL_CALL(easy_getinfo), LOUPE_CURL_CALL(easy_perform),
        LOUPE_CURL_CALL(easy_strerror), LOUPE_CURL_CALL(slist_append), LOUPE_CURL_CALL(slist_free_all),
    };
    if (library.global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) throw Error(ErrorKind::Io, "libcurl cannot start");
    return library;
}

}  // namespace

const CurlLibrary& curl_library() {
    static const CurlLibrary library = started_curl();
    return library;
}

}  // namespace loupe::remote

// Servers that fail, refuse, redirect or change a file, and where credentials may go.
#include <fmt/core.h>

#include <QScopeGuard>
#include <QTest>

#include <future>

#include "core/analysis/statistics.h"
#include "core/compute/parallel.h"
#include "core/document/document.h"
#include "core/jobs/current_stop.h"
#include "core/remote/aws_settings.h"
#include "core/remote/download.h"
#include "core/remote/location.h"
#include "core/source/chunk_cache.h"
#include "tests/support/failure.h"
#include "tests/support/test_files.h"
#include "tests/support/web/web_server.h"

using namespace loupe;
using namespace loupe::test;
using remote::Location;

namespace {

using Request = WebServer::Request;
using Reply = WebServer::Reply;

constexpr std::int64_t file_bytes = 17 << 20;

BytesPtr bytes_at(const std::string& url) {
    return Location::parse(url).open_file_or_folder(std::make_shared<ChunkCache>());
}

WebServer::Meddler always(const Reply& answer) {
    return [answer](const Request&, Reply& reply) { reply = answer; };
}

}  // namespace

class RemoteTroubleTest : public QObject {
    Q_OBJECT

    const ScratchFolder folder_;
    const std::string content_ = npy_bytes("{'descr': '|u1', 'fortran_order': False, 'shape': (17825792,)}",
                                           bytes_of(noise_tensor({file_bytes}, DType::UInt8).view()));
    WebServer server_{folder_.path()};
    const std::string url_ = server_.url("a.npy");

    bool reads_rightly(const Bytes& bytes, std::int64_t offset_bytes = 5 << 20) const {
        return bytes.read_text({offset_bytes, 70'000}) == content_.substr(offset_bytes, 70'000);
    }

private slots:
    void initTestCase() { folder_.write("a.npy", content_); }

    void init() {
        server_.meddle({});
        server_.forget();
        for (const QByteArray name :
             {"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN", "HF_TOKEN_PATH", "HF_HOME", "XDG_CACHE_HOME", "AWS_PROFILE",
              "AWS_DEFAULT_PROFILE", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY", "AWS_SESSION_TOKEN", "AWS_REGION",
              "AWS_DEFAULT_REGION", "AWS_CONFIG_FILE", "AWS_SHARED_CREDENTIALS_FILE", "AWS_ENDPOINT_URL_S3",
              "TENSORLOUPE_HTTP_TIMEOUT"})
            qunsetenv(name);
        qputenv("HOME", folder_.path().c_str());
        for (const char* name : {"HF_ENDPOINT", "AWS_ENDPOINT_URL"}) qputenv(name, server_.url().c_str());
    }

    void passing_trouble_is_retried() {
        qputenv("TENSORLOUPE_HTTP_TIMEOUT", "1");
        for (const int status : {429, 503, 0, -1}) {
            server_.meddle([status, left = 1](const Request&, Reply& reply) mutable {
                if (left-- > 0) reply = {status};
            });
            QVERIFY(reads_rightly(*bytes_at(url_)));
        }
    }

    void lasting_trouble_is_reported_and_ends_a_scan() {
        const SourcePtr values = Document::open(url_, std::make_shared<ChunkCache>())->read_tensor("").values;
        server_.meddle(always({503}));
        server_.forget();
        // However many threads share the refusals.
        const auto restore = qScopeGuard([usual = thread_count()] { set_thread_count(usual); });
        set_thread_count(16);
        Progress progress;
        QVERIFY(fails_with(ErrorKind::Io, "answers 503 Service Unavailable (tried 4 times)",
                           [&] { statistics_of(*values, progress); }));
        QVERIFY(server_.requests().size() < 100);
    }

    void a_refusal_says_what_to_check_and_is_not_retried() {
        for (const auto& [url, status, words] : {std::tuple{url_, 401, "check the user and the password"},
                                                 {url_, 403, "signed link"},
                                                 {url_, 404, "check the address"},
                                                 {"s3://b/k", 403, "set AWS_ACCESS_KEY_ID"},
                                                 {"hf://o/m/f", 401, "set HF_TOKEN"}}) {
            server_.meddle(always({status}));
            server_.forget();
            QVERIFY(fails_with(status == 404 ? ErrorKind::NotFound : ErrorKind::Io, words,
                               [&url = url] { bytes_at(url); }));
            QCOMPARE(server_.requests().size(), 1U);
        }
    }

    void a_wait_can_be_cancelled() {
        server_.meddle(always({429, {{"Retry-After", "30"}}}));
        std::stop_source stop;
        auto cancelled = std::async(std::launch::async, [&] {
            const StopScope scope(stop.get_token());
            return fails_with(ErrorKind::Cancelled, "", [&] { bytes_at(url_); });
        });
        while (server_.requests().empty()) QTest::qSleep(1);
        stop.request_stop();
        QVERIFY(cancelled.get());
        QCOMPARE(server_.requests().size(), 1U);
    }

    void two_versions_are_never_mixed() {
        using Change = std::function<void(Reply&, bool is_new)>;
        const Change by_tag = [](Reply& reply, bool is_new) { reply.headers["ETag"] = is_new ? "\"2\"" : "\"1\""; };
        const Change by_date = [](Reply& reply, bool is_new) {
            reply.headers.erase("ETag");
            reply.headers["Last-Modified"] = is_new ? "Tue, 02 Jan 2024 00:00:00 GMT" : "Mon, 01 Jan 2024 00:00:00 GMT";
        };
        const Change by_size = [](Reply& reply, bool is_new) {
            reply.headers.erase("ETag");
            if (is_new) reply.headers["Content-Range"] += "0";
        };
        for (const Change& change : {by_tag, by_date, by_size}) {
            server_.meddle([change](const Request&, Reply& reply) { change(reply, false); });
            const BytesPtr bytes = bytes_at(url_);
            QVERIFY(reads_rightly(*bytes));
            server_.meddle([change](const Request&, Reply& reply) { change(reply, true); });
            QVERIFY(fails_with(ErrorKind::Conflict, "changed on the server", [&] { reads_rightly(*bytes, 9 << 20); }));
            QVERIFY(reads_rightly(*bytes));
        }
    }

    void other_bytes_than_were_asked_for_are_refused() {
        const BytesPtr bytes = bytes_at(url_);
        server_.meddle([this](const Request&, Reply& reply) {
            reply.headers["Content-Range"] = fmt::format("bytes 0-{}/{}", reply.body.size() - 1, content_.size());
        });
        QVERIFY(fails_with(ErrorKind::Io, "other bytes", [&] { reads_rightly(*bytes); }));
    }

    void a_server_that_caps_its_ranges_is_asked_for_the_rest() {
        server_.meddle([this](const Request& request, Reply& reply) {
            const long long first = std::stoll(request.headers.at("range").substr(6));
            reply.body.resize(std::min<std::size_t>(reply.body.size(), 10'000));
            reply.headers["Content-Range"] =
                fmt::format("bytes {}-{}/{}", first, first + reply.body.size() - 1, content_.size());
        });
        const BytesPtr bytes = bytes_at(url_);
        QVERIFY(reads_rightly(*bytes, 0) && reads_rightly(*bytes));
    }

    void without_ranges_a_small_file_is_taken_whole_and_a_large_one_downloaded() {
        server_.meddle([this](const Request& request, Reply& reply) { reply = server_.whole_file(request.target); });
        folder_.write("small", content_.substr(0, 1 << 20));
        QVERIFY(reads_rightly(*bytes_at(server_.url("small")), 500'000));
        QVERIFY_THROWS_EXCEPTION(remote::NoRanges, bytes_at(url_));
        Progress progress;
        remote::download(url_, folder_ / "copy.npy", progress);
        QVERIFY(folder_.read("copy.npy") == content_);
        QVERIFY(fails_with(ErrorKind::NotFound, "404",
                           [&] { remote::download(url_ + "x", folder_ / "copy.npy", progress); }));
        QVERIFY(folder_.read("copy.npy") == content_);
    }

    void credentials_stay_with_their_server() {
        WebServer other(folder_.path());
        server_.meddle([&other](const Request& request, Reply& reply) {
            reply = {302, {{"Location", request.target == "/hop" ? other.url("a.npy?signature=1") : "/hop"}}};
        });
        qputenv("HF_TOKEN", "secret");
        qputenv("AWS_ACCESS_KEY_ID", "key");
        qputenv("AWS_SECRET_ACCESS_KEY", "secret");
        qputenv("AWS_SESSION_TOKEN", "secret");
        for (const std::string& url :
             {"http://me:secret@" + url_.substr(7), std::string("hf://o/m/a.npy"), std::string("s3://b/a.npy")}) {
            server_.forget();
            QVERIFY(reads_rightly(*bytes_at(url)));
            // Later ranges go straight to where the first one came from.
            QCOMPARE(server_.requests().size(), 2U);
            for (const Request& request : server_.requests()) QVERIFY(request.has("authorization"));
        }
        QCOMPARE(other.requests().size(), 6U);
        for (const Request& request : other.requests())
            QVERIFY(!request.has("authorization") && !request.has("x-amz-security-token"));
    }

    void a_link_that_has_run_out_is_asked_for_again() {
        WebServer other(folder_.path());
        server_.meddle([&other, links = 0](const Request&, Reply& reply) mutable {
            reply = {302, {{"Location", other.url(fmt::format("a.npy?link={}", ++links))}}};
        });
        const BytesPtr bytes = bytes_at(url_);
        other.meddle(
            [](const Request& request, Reply& reply) { reply = request.target.ends_with("=1") ? Reply{403} : reply; });
        QVERIFY(reads_rightly(*bytes));
    }

    void a_redirect_never_leads_to_a_local_file() {
        server_.meddle(always({302, {{"Location", "file://" + (folder_ / "a.npy").string()}}}));
        QVERIFY(fails_with(ErrorKind::Io, "less safe", [&] { bytes_at(url_); }));
    }

    void no_name_or_message_has_a_secret() {
        const std::string signed_url = "http://me:secret@" + url_.substr(7) + "?signature=secret";
        const auto document = Document::open(signed_url, std::make_shared<ChunkCache>());
        QCOMPARE(document->name(), url_);
        QCOMPARE(document->path().string(), url_);
        QCOMPARE(document->reopen_with_edits()->name(), url_);
        QVERIFY(server_.requests().back().target.ends_with("?signature=secret"));
        server_.meddle(always({403}));
        const std::string message = failure_of([&] { Document::open(signed_url, OpenOptions()); }).value().what();
        QVERIFY(message.starts_with(url_) && message.find("secret") == std::string::npos);
    }

    void a_password_that_breaks_its_url_is_not_shown() {
        for (const std::string start : {"http://me:sec/ret@", "http://me:sec#ret@", "s3://KEY:sec/ret@"}) {
            const std::string message = failure_of([&] { bytes_at(start + url_.substr(7)); }).value().what();
            QVERIFY2(message.find("sec") == std::string::npos, message.c_str());
        }
        QVERIFY(server_.requests().empty());
    }

    void a_sign_in_page_is_no_folder() {
        server_.meddle([](const Request& request, Reply& reply) {
            reply = request.target == "/signin/" ? Reply{200, {}, "<html>"} : Reply{302, {{"Location", "/signin/"}}};
        });
        QVERIFY(fails_with(ErrorKind::Io, "sign in", [&] { bytes_at(url_); }));
    }

    void a_folder_that_the_hub_cannot_list_is_not_empty() {
        const auto list = [] {
            Location::parse("hf://o/m/a.zarr").list([](const std::string&, bool) { return true; });
        };
        QVERIFY(fails_with(ErrorKind::NotFound, "404", list));
    }

    void the_hub_is_listed_page_by_page_with_the_stored_token() {
        std::filesystem::create_directories(folder_ / ".cache/huggingface");
        folder_.write(".cache/huggingface/token", "stored\r\n");
        server_.meddle([this](const Request& request, Reply& reply) {
            reply = {200,
                     {{"Link", "<" + server_.url("more") + ">; rel=\"next\""}},
                     R"([{"type": "directory", "path": "a/b"}])"};
            if (request.target == "/more") reply = {200, {}, R"([{"type": "file", "path": "a/c.npy"}])"};
        });
        std::string names;
        Location::parse("hf://datasets/o/m@v1/a/").list([&](const std::string& name, bool is_folder) {
            names += name + (is_folder ? "/ " : " ");
            return true;
        });
        QCOMPARE(names, "b/ c.npy ");
        QCOMPARE(server_.requests().front().target, "/api/datasets/o/m/tree/v1/a");
        QCOMPARE(server_.requests().back().headers.at("authorization"), "Bearer stored");
    }

    void a_browser_address_of_the_hub_is_understood() {
        qunsetenv("HF_ENDPOINT");
        QCOMPARE(Location::parse("https://huggingface.co/o/m/blob/main/a%20b.gguf?download=true").shown(),
                 "hf://o/m/a b.gguf");
        QCOMPARE(Location::parse("https://huggingface.co/datasets/o/m/tree/v2").shown(), "hf://datasets/o/m@v2");
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "hf://owner/model", [] { Location::parse("hf://gpt2"); }));
    }

    void aws_settings_come_from_the_variables_and_then_the_profile() {
        std::filesystem::create_directory(folder_ / ".aws");
        folder_.write(
            ".aws/credentials",
            "\xEF\xBB\xBF[lab]\r\n# aws_access_key_id = old\r\naws_access_key_id = A\r\naws_secret_access_key=B=\r\n"
            "AWS_SESSION_TOKEN: T\r\n[other]\r\naws_access_key_id = X");
        folder_.write(".aws/config", "[default]\nregion = x\n[profile lab]\nregion = eu-west-1\n");
        qputenv("AWS_PROFILE", "lab");
        const auto found = [] {
            const auto settings = remote::AwsSettings::find();
            return settings.access_key + " " + settings.secret_key + " " + settings.session_token + " " +
                   settings.region;
        };
        QCOMPARE(found(), "A B= T eu-west-1");
        qputenv("AWS_ACCESS_KEY_ID", "C");
        qputenv("AWS_SECRET_ACCESS_KEY", "D");
        QCOMPARE(found(), "C D  eu-west-1");
        qputenv("AWS_PROFILE", "lba");
        QVERIFY(fails_with(ErrorKind::InvalidArgument, "AWS_PROFILE is 'lba'", found));
    }

    void a_bucket_in_another_region_is_asked_there() {
        qputenv("AWS_ACCESS_KEY_ID", "key");
        qputenv("AWS_SECRET_ACCESS_KEY", "secret");
        server_.meddle([this](const Request& request, Reply& reply) {
            const bool is_right = request.headers.at("authorization").find("/eu-north-1/s3/") != std::string::npos;
            reply =
                is_right ? Reply{200, {}, content_.substr(0, 9)} : Reply{301, {{"x-amz-bucket-region", "eu-north-1"}}};
        });
        QCOMPARE(bytes_at("s3://b/k")->size_bytes(), 9);
    }
};

QTEST_APPLESS_MAIN(RemoteTroubleTest)
#include "remote_trouble_test.moc"

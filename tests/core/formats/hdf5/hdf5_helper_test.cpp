#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <QScopeGuard>
#include <QTest>

#include <csignal>
#include <fstream>
#include <random>
#include <thread>

#include "core/formats/hdf5/helper/protocol.h"
#include "core/formats/hdf5/helper/watchdog.h"
#include "core/formats/hdf5/values.h"
#include "tests/core/formats/hdf5/samples.h"
#include "tests/support/containers.h"
#include "tests/support/failure.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;
using namespace std::chrono_literals;

namespace {

constexpr const char* helper_variable = "TENSORLOUPE_HDF5";

/// The children of this process, which are all helpers.
std::vector<pid_t> helpers() {
    std::vector<pid_t> found;
    for (const auto& entry : std::filesystem::directory_iterator("/proc")) {
        pid_t id = 0;
        pid_t parent = 0;
        std::string word;
        if (std::ifstream(entry.path() / "stat") >> id >> word >> word >> parent && parent == getpid())
            found.push_back(id);
    }
    return found;
}

auto choosing_helper(const std::filesystem::path& program) {
    const QByteArray usual = qgetenv(helper_variable);
    qputenv(helper_variable, program.c_str());
    return qScopeGuard([usual] { qputenv(helper_variable, usual); });
}

void write_all_types(hid_t file) {
    write_every_type(file);
}

std::string ragged_text(const Container& container) {
    return text_of(*container.open("ragged").storage);
}

void use_everything(const Container& container) {
    for (const auto& entry : entries_by_name(container)) {
        failure_of([&] { container.attributes(entry.first); });
        failure_of([&] {
            const SourcePtr source = container.open(entry.first).storage;
            if (source->shape().num_elements() < 100 && source->dtype().item_bytes() < 1000) text_of(*source);
        });
    }
}

}  // namespace

class Hdf5HelperTest : public QObject {
    Q_OBJECT

private slots:
    void initTestCase() {
        const auto built = std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../../bin/tensorloupe-hdf5";
        if (!qEnvironmentVariableIsSet(helper_variable)) qputenv(helper_variable, built.c_str());
    }

    void the_helper_outlives_its_thread_is_replaced_if_it_dies_and_ends_with_the_last_source() {
        const Sample sample(write_all_types);
        std::unique_ptr<Container> container;
        std::thread([&] { container = sample.open(); }).join();
        const std::vector<pid_t> first = helpers();
        QCOMPARE(first.size(), 1U);
        SourcePtr texts = container->open("str").storage;
        QCOMPARE(helpers(), first);
        container.reset();
        kill(first.front(), SIGKILL);
        QCOMPARE(text_of(*texts), "'µm' ''");
        QVERIFY(helpers().size() == 1 && helpers() != first);
        texts.reset();
        QVERIFY(helpers().empty());
    }

    void the_helper_ends_with_a_parent_that_is_killed() {
        const Sample sample(write_all_types);
        // Orphans then come to this process, which can wait for them.
        prctl(PR_SET_CHILD_SUBREAPER, 1);
        const pid_t parent = fork();
        if (parent == 0) {
            const auto container = sample.open();
            raise(SIGKILL);
        }
        QCOMPARE(waitpid(parent, nullptr, 0), parent);
        const pid_t orphan = helpers().at(0);
        pid_t ended = 0;
        for (int turn = 0; turn < 2000 && ended == 0; ++turn, std::this_thread::sleep_for(5ms)) {
            ended = waitpid(orphan, nullptr, WNOHANG);
        }
        QCOMPARE(ended, orphan);
    }

    void a_call_that_waits_can_be_cancelled() {
        const Sample sample(write_all_types);
        const auto container = sample.open();
        kill(helpers().at(0), SIGSTOP);
        std::stop_source stop;
        const std::jthread user([&] {
            std::this_thread::sleep_for(100ms);
            stop.request_stop();
        });
        QVERIFY(fails_with(ErrorKind::Cancelled, "", [&] {
            container->list(
                "", [](const Entry&) {}, stop.get_token());
        }));
        QCOMPARE(ragged_text(*container), "[7, 256] []");
    }

    void a_hang_is_an_error_for_its_object_alone() {
        const Sample sample([](hid_t file) {
            const char* text = "lost";
            write_attribute(file, "a", string_type(H5T_VARIABLE), space_for({}), static_cast<const void*>(&text));
            write_attribute(file, "b", string_type(4), space_for({}), "kept");
        });
        // HDF5 1.10 never gets past an entry of a heap that is free and has no size.
        sample.overwrite(static_cast<std::int64_t>(sample.bytes().find("GCOL")) + 16, std::string(16, '\0'));
        const std::vector<Attribute> attributes = sample.open()->attributes("");
        QVERIFY(attributes.at(0).value.starts_with("(cannot be read"));
        QVERIFY(H5_VERS_MINOR != 10 || attributes.at(0).value.find("hangs") != std::string::npos);
        QVERIFY(fails_with(ErrorKind::BadFile, "the attribute 'a'", [&] { attributes.at(0).exact(); }));
        QCOMPARE(attributes.at(1).value, "kept");
    }

    void damage_anywhere_gives_only_errors() {
        const Sample sample([](hid_t file) { write_every_type(file, chunked({1}, {H5Z_FILTER_DEFLATE})); });
        const std::string sound = sample.bytes();
        std::vector<std::size_t> used;
        for (std::size_t at = 8; at < sound.size(); ++at) {
            if (sound[at] != 0) used.push_back(at);
        }
        std::mt19937 random(1);
        for (int round = 0; round < 20; ++round) {
            std::string damaged = sound;
            for (int count = 0; count < 10; ++count)
                damaged[used[random() % used.size()]] = static_cast<char>(random());
            sample.overwrite(0, damaged);
            const auto failure = failure_of([&] { use_everything(*sample.open()); });
            QVERIFY(!failure || std::string_view(failure->what()).starts_with(sample.path()));
        }
    }

    void the_watchdog_tells_a_hang_from_slow_work() {
        using Verdict = hdf5::Watchdog::Verdict;
        const auto seconds_until = [](Verdict verdict, std::chrono::milliseconds busy, std::int64_t bytes) {
            hdf5::Watchdog watchdog;
            watchdog.start_call(0);
            for (int second = 1; second < 1000; ++second) {
                if (bytes > 0) watchdog.count_work(bytes);
                const Verdict given = watchdog.judge(1s, second * busy);
                if (given != Verdict::Working) return given == verdict ? second : -1;
            }
            return 0;
        };
        QCOMPARE(seconds_until(Verdict::Spinning, 1s, 0), 3);
        QCOMPARE(seconds_until(Verdict::Spinning, 100ms, 0), 17);
        QCOMPARE(seconds_until(Verdict::Stalled, 0s, 0), 121);
        QCOMPARE(seconds_until(Verdict::Working, 1s, 5 << 20), 0);
        QCOMPARE(seconds_until(Verdict::Working, 0s, 1), 0);
    }

    void long_messages_pass_without_shared_memory_too() {
        const std::string text(200'000, 'x');
        const char* const pointer = text.c_str();
        const Sample sample([&](hid_t file) { write_raw(file, "w", string_type(H5T_VARIABLE), {}, &pointer); });
        for (const std::uint64_t size_bytes : {0, 50'000}) {
            const std::string found = [&] {
                const FileSizeLimit limit(size_bytes);
                return sample.open()->open("w").storage->read_all().view().at({}).text();
            }();
            QVERIFY(found == text);
        }
    }

    void without_a_helper_of_this_version_the_library_runs_here() {
        const ScratchFolder folder;
        const auto stranger = folder.write("stranger", "#!/bin/sh\nprintf '\\1\\0\\0\\0\\0\\0\\0\\0?' >&3\n");
        std::filesystem::permissions(stranger, std::filesystem::perms::owner_all);
        const Sample sample(write_all_types);
        for (const auto& program : {folder / "missing", stranger}) {
            const auto restore = choosing_helper(program);
            const auto container = sample.open();
            QCOMPARE(ragged_text(*container), "[7, 256] []");
            QVERIFY(helpers().empty());
        }
    }

    void a_message_that_is_cut_or_changed_gives_an_error() {
        const DType dtype = DType::record({{"a", DType::ragged(DType::String)}, {"b", DType::Int16}});
        Tensor values = Tensor::zeros({3}, dtype);
        values.view().fill(Scalar::parse("(['ab', ''], 7)", dtype));
        const hdf5::Buffer message = hdf5::packed(values.view());
        QVERIFY(hdf5::unpacked(message, {3}, dtype).view().compare(values.view()));
        for (std::size_t length = 0; length < message.size(); ++length) {
            QVERIFY(fails_with(ErrorKind::BadFile, "",
                               [&] { hdf5::unpacked(std::span(message).first(length), {3}, dtype); }));
        }
        for (const std::int64_t count : {std::int64_t{-1}, std::int64_t{1} << 61}) {
            const hdf5::Buffer claim = hdf5::Packer(count, count, count, count).bytes;
            QVERIFY(fails_with(ErrorKind::BadFile, "", [&] { hdf5::unpacked(claim, {1}, dtype); }));
            QVERIFY(fails_with(ErrorKind::BadFile, "", [&] { hdf5::Unpacker(claim).take<std::string>(); }));
        }
    }
};

QTEST_APPLESS_MAIN(Hdf5HelperTest)
#include "hdf5_helper_test.moc"

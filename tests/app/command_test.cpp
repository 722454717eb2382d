#include <QJsonArray>
#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>
#include <QTest>

#include <cmath>
#include <csignal>
#include <memory>

#include "app/commands.h"
#include "core/document/history_text.h"
#include "tests/app/program_run.h"
#include "tests/core/document/watched_gpu.h"
#include "tests/support/failure.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

namespace fs = std::filesystem;

namespace {

std::string npy_of(const std::string& descr, const std::string& shape, const std::string& data) {
    return npy_bytes("{'descr': '" + descr + "', 'fortran_order': False, 'shape': " + shape + "}", data);
}

std::string model_of(const std::string& data) {
    return safetensors_bytes(
        "{'fc.weight':{'dtype':'U8','shape':[2,3],'data_offsets':[0,6]},"
        "'数':{'dtype':'BF16','shape':[],'data_offsets':[6,8]}}",
        data);
}

const std::string model_data = "\1\2\3\4\5\6\xc0\x3f";

/// With single quotes for double ones, which keeps the expected texts readable.
QString requoted(QString json) {
    return json.replace('"', '\'');
}

}  // namespace

class CommandTest : public QObject {
    Q_OBJECT

    Answer run(const QStringList& arguments, const QString& program = LOUPE_PROGRAM) const {
        return run_program(arguments, folder_->path(), program);
    }

    bool refuses(const QStringList& arguments, const QString& words) const { return run(arguments).is_refusal(words); }

    /// A file of zeros that takes no room on the disk.
    void write_sparse(const char* name, std::int64_t size) const {
        const auto path = folder_->write(name, npy_of("u1", "(" + std::to_string(size) + ",)", ""));
        fs::resize_file(path, fs::file_size(path) + size);
    }

    std::unique_ptr<ScratchFolder> folder_;

private slots:
    /// The programs that these tests start see no GPU, even on a machine with one.
    void initTestCase() { qputenv("CUDA_VISIBLE_DEVICES", "-1"); }

    void init() {
        folder_ = std::make_unique<ScratchFolder>();
        folder_->write("m", model_of(model_data));
    }

    void lists_as_a_table_and_as_json() {
        QCOMPARE(run({"ls", "m"}).output,
                 "NAME       DTYPE     SHAPE   SIZE\n"
                 "fc.weight  uint8     (2, 3)   6 B\n"
                 "数         bfloat16  ()       2 B\n"
                 "2 tensors, 8 B\n");
        QCOMPARE(requoted(run({"ls", "m::fc.weight", "--json"}).output),
                 "{'tensors': [\n  {'name': 'fc.weight', 'dtype': 'uint8', 'shape': [2, 3]}\n]}\n");
    }

    void prints_a_view() {
        QCOMPARE(run({"cat", "m", "-t", "fc.weight", "-v", "x.T[::-2]"}).output, "[[3 6]\n [1 4]]\n");
        QCOMPARE(run({"cat", "--threads", "1", "--memory", "1.5GiB", "--device", "cpu", "m::数"}).output, "1.5\n");
        QCOMPARE(requoted(run({"cat", "m::fc.weight", "-v", "[:0, :]", "--json"}).output),
                 "{'dtype': 'uint8', 'shape': [0, 3], 'values': []}\n");
    }

    void resource_options_may_come_before_the_subcommand() {
        QCOMPARE(run({"--device", "cpu", "--threads=1", "cat", "m::数"}).output, "1.5\n");
        QVERIFY(run({"--memory", "1G", "ls", "m", "-t", "数"}).output.endsWith("SIZE\n数    bfloat16  ()      2 B\n"));
    }

    void an_edit_that_selects_nothing_says_so() {
        const Answer outcome = run({"edit", "m::fc.weight", "-e", "x[2:] = 0"});
        QCOMPARE(outcome.errors, "tensorloupe: m: x[2:] = 0 selects no element\n");
        QCOMPARE(outcome.status, 0);
    }

    void without_a_gpu_devices_says_why_and_cuda_fails() {
        const QJsonDocument printed = QJsonDocument::fromJson(run({"devices", "--json"}).output.toUtf8());
        const QString reason = printed["cuda"].toString();
        QCOMPARE(printed["devices"].toArray().size(), 1);
        QCOMPARE(printed["devices"][0]["kind"].toString(), "cpu");
        QVERIFY(!reason.isEmpty() && reason != "available");
        QCOMPARE(run({"devices", "--threads", "1"}).output, "cpu     1 thread\nNo GPU can be used: " + reason + "\n");
        QVERIFY(refuses({"ls", "m", "--device", "cuda"}, "--device cuda: " + reason));
        QVERIFY(refuses({"edit", "m::数", "-e", "x[...] = 0", "--device", "cuda:1"}, "--device cuda:1: "));
        QCOMPARE(folder_->read("m"), model_of(model_data));
    }

    void cuda_does_the_work_and_auto_leaves_it_to_the_cpu() {
        WatchedGpu gpu;
        app::Options options{.command = app::Options::Command::Export,
                             .address = (*folder_ / "m::fc.weight").string(),
                             .view = "x.T",
                             .edits = {{"-e", "x[:, 1] = 8"}},
                             .output = (*folder_ / "a.npy").string(),
                             .resources = {.gpus = gpu.access()}};
        app::run_command(options);
        QCOMPARE(gpu.use().surveys + gpu.use().opens, 0);
        const std::string from_cpu = folder_->read("a.npy");
        fs::remove(*folder_ / "a.npy");
        options.resources.device = {DeviceChoice::Kind::Cuda};
        app::run_command(options);
        QCOMPARE(folder_->read("a.npy"), from_cpu);
        QCOMPARE(gpu.use().downloaded_bytes, 6);

        options.command = app::Options::Command::Edit;
        options.output.reset();
        gpu.fail_after(1);
        QVERIFY(fails_with(ErrorKind::Device, "m: cuda:0 fell off the bus", [&] { app::run_command(options); }));
        QCOMPARE(folder_->read("m"), model_of(model_data));
        gpu.before_each_call({});
        app::run_command(options);
        QCOMPARE(folder_->read("m"), model_of("\1\x08\3\4\x08\6\xc0\x3f"));
        QCOMPARE(gpu.use().downloaded_bytes, 12);
        QCOMPARE(folder_->listing(), "a.npy m");
    }

    void json_values_are_exact() {
        const auto values = [&](const char* descr, const char* shape, const std::string& data) {
            folder_->write("a", npy_of(descr, shape, data));
            return requoted(run({"cat", "a", "--json"}).output).section("'values': ", 1).chopped(2);
        };
        QCOMPARE(values("i8", "(2,)", bytes_of(std::vector{INT64_MIN, INT64_MAX})),
                 "[-9223372036854775808, 9223372036854775807]");
        QCOMPARE(values("f4", "(3,)", bytes_of(std::vector{0.1F, -0.0F, -INFINITY})), "[0.1, -0.0, '-Infinity']");
        QCOMPARE(values("c8", "()", bytes_of(std::vector{1e-8F, NAN})), "[[1e-08, 'NaN']]");
        QCOMPARE(values("b1", "(2,)", {0, 2}), "[false, true]");
    }

    void json_spells_every_dtype() {
        const auto values = [&](const std::string& descr, const std::string& data) {
            folder_->write("a", npy_bytes("{'descr': " + descr + ", 'fortran_order': False, 'shape': (1,)}", data));
            return requoted(run({"cat", "a", "--json"}).output).section("'values': ", 1).chopped(2);
        };
        QCOMPARE(values("'<U2'", bytes_of(std::vector<std::uint32_t>{0xe9, 0})), "['é']");
        QCOMPARE(values("'|S3'", "a\n\xff"), "['a\\u000a\\udcff']");
        QCOMPARE(values("'|V3'", "\1\2\xff"), "['0102ff']");
        QCOMPARE(values("'<M8[D]'", bytes_of(std::vector<std::int64_t>{31})), "['1970-02-01']");
        QCOMPARE(values("'<m8[s]'", bytes_of(std::vector{INT64_MIN})), "['NaT']");
        QCOMPARE(values("[('a', '|i1'), ('b', '|u1', (2, 1))]", "\xff\2\3"), "[{'a': -1, 'b': [[2], [3]]}]");
    }

    void lists_attributes() {
        folder_->write(
            "a",
            safetensors_bytes("{'__metadata__':{'by':'me'},'w':{'dtype':'U8','shape':[],'data_offsets':[0,1]}}", "x"));
        QVERIFY(run({"ls", "a", "--attributes"}).output.contains("\n(file)\n  by = me\n"));
        const QJsonDocument printed = QJsonDocument::fromJson(run({"ls", "a", "-a", "--json"}).output.toUtf8());
        QCOMPARE(printed["groups"][0]["attributes"]["by"].toString(), "me");
    }

    void reads_bare_elements_as_the_flags_say() {
        folder_->write("a", std::string("xx\0\1\0\2\0\3\0\4", 10));
        QCOMPARE(run({"cat", "a", "--dtype", ">u2", "--shape", "-1,2", "--offset", "2", "--order", "F"}).output,
                 "[[1 3]\n [2 4]]\n");
        QVERIFY(run({"cat", "a", "--dtype", "u1", "--shape", "3"}).errors.contains("leaves out the last 7 bytes"));
        QVERIFY(refuses({"cat", "a"}, "give --dtype"));
        QVERIFY(refuses({"cat", "a", "--shape", "5"}, "--shape requires --dtype"));
        QVERIFY(refuses({"cat", "a", "--dtype", "f3"}, "--dtype: 'f3' is no dtype"));
    }

    void json_streams_across_blocks() {
        const Tensor values = noise_tensor({(1 << 20) + 5}, DType::Int16);
        folder_->write("a", npy_of("i2", values.shape().to_string(), bytes_of(values.view())));
        std::vector<int> printed;
        const QJsonArray list =
            QJsonDocument::fromJson(run({"cat", "a", "--json"}).output.toUtf8())["values"].toArray();
        for (const auto& value : list) printed.push_back(value.toInt());
        QVERIFY(printed == values.view().to_vector<int>());
    }

    void exports_a_view_with_a_note_where_it_widens() {
        QCOMPARE(run({"export", "m::fc.weight", "-v", "x.T", "-o", "a.npy"}).errors, "");
        QCOMPARE(folder_->read("a.npy").substr(128), "\1\4\2\5\3\6");
        QVERIFY(run({"export", "m::数", "-o", "a.npy"}).errors.contains("widened to float32"));
        QCOMPARE(folder_->read("a.npy").substr(128), bytes_of(std::vector{1.5F}));
    }

    void edits_in_order_in_place_or_into_another_file() {
        QCOMPARE(run({"edit", "-e", "x[0] = 9", "-e", "[:, 1] = 8", "m::fc.weight", "-o", "n"}).status, 0);
        QCOMPARE(folder_->read("n"), model_of("\x09\x08\x09\4\x08\6\xc0\x3f"));
        QCOMPARE(folder_->read("m"), model_of(model_data));
        QCOMPARE(run({"edit", "m::数", "-e", "x[...] = -1.5"}).status, 0);
        QCOMPARE(folder_->read("m"), model_of("\1\2\3\4\5\6\xc0\xbf"));
    }

    void a_history_as_a_command_takes_its_steps_again() {
        if (QSysInfo::productType() == "windows") QSKIP("this needs a POSIX shell, or signals");
        using Kind = Step::Kind;
        const std::string odd = "-it's a=b\\ $HOME `x`";
        std::vector<Step> steps{{Kind::SetAttribute, "", "k=\"", "two words"},     {Kind::Duplicate, "fc.weight", odd},
                                {Kind::Statement, odd, "x = x.T.astype('int16')"}, {Kind::Statement, odd, "[0] += 1"},
                                {Kind::Statement, "fc.weight", "x[x > 4] = 0"},    {Kind::Rename, odd, odd + "!"},
                                {Kind::Add, "n", "ones((2,), 'uint8')"},           {Kind::RemoveAttribute, "", "k=\""},
                                {Kind::SetAttribute, "", "lines", "a\nb"},         {Kind::Delete, "数"}};
        for (const bool is_long : {false, true}) {
            if (is_long) steps.insert(steps.end(), 4000, {Kind::Statement, "n", "x[0] = 123"});
            const auto document = Document::open(folder_->write("expected", model_of(model_data)), OpenOptions{});
            for (const Step& step : steps) document->apply(step);
            Progress progress;
            document->save(progress);
            const std::string command = edit_command(folder_->write("m", model_of(model_data)), {}, steps);
            QCOMPARE(command.find("--steps") != std::string::npos, is_long);
            folder_->write("script", "tensorloupe() { '" LOUPE_PROGRAM "' \"$@\"; }\n" + command);
            QCOMPARE(run({"script"}, "/bin/sh").errors, "");
            QCOMPARE(folder_->read("m"), folder_->read("expected"));
        }
    }

    void a_bad_statement_is_pointed_at_and_changes_nothing() {
        QVERIFY(
            refuses({"edit", "m::fc.weight", "-e", "x[0] = 1", "-e", "x[1] = 300"}, "\n  x[1] = 300\n         ^^^\n"));
        QVERIFY(refuses({"cat", "m::fc.weight", "-v", "x[0, 7]"}, "\n  x[0, 7]\n       ^\n"));
        QCOMPARE(folder_->read("m"), model_of(model_data));
    }

    void errors_name_the_file_and_the_cause() {
        QVERIFY(refuses({"ls", "gone"}, "tensorloupe: gone: cannot open: no such file"));
        QVERIFY(refuses({"cat", "m"}, "tensorloupe: m: the file holds 2 tensors"));
        QVERIFY(refuses({"cat", "m::fc.wieght"}, "did you mean 'fc.weight'?"));
        QVERIFY(refuses({"cat", "m::a", "-t", "b"}, "named twice"));
        QVERIFY(refuses({"export", "m::数", "-o", "no/a.npy"}, "tensorloupe: no/a.npy: cannot create"));
        QVERIFY(refuses({"export", "m::数"}, "--output is required"));
        QVERIFY(refuses({"edit", "m"}, "nothing to do"));
        QVERIFY(refuses({"edit", "m::数", "-e", "x[...] = 0", "-o", "a.npy"}, "keeps the format"));
        QVERIFY(refuses({"edit", "m::数", "-e", "x[...] = 0", "-o", "a.H5"}, "keeps the format"));
        QVERIFY(refuses({"edit", "m::数", "-e", "x[...] = 0", "-o", "a.pt"}, "keeps the format"));
        QVERIFY(refuses({"lst", "m"}, "'lst' is neither a file nor a subcommand"));
        QVERIFY(refuses({"ls", "m", "--device", "gpu"}, "--device takes auto, cpu, cuda or cuda:N, not 'gpu'"));
        QVERIFY(refuses({"ls", "m", "--memory", "lots"}, "--memory takes a size"));
        QVERIFY(refuses({"ls", "m", "--threads", "0"}, "--threads"));
        QCOMPARE(folder_->listing(), "m");
    }

    void a_name_that_is_no_tensor_leads_to_what_lies_under_it() {
        folder_->write("a", safetensors_bytes("{'g/u':1,'g/v':1,'h/w':1}", ""));
        QVERIFY(refuses({"cat", "a::g"}, "it holds 'g/u', 'g/v'\n"));
        QVERIFY(refuses({"cat", "a::h"}, "'h/w' cannot be read: its entry is damaged"));
    }

    void control_characters_from_a_file_are_escaped() {
        folder_->write("a", safetensors_bytes("{'\\u001b[2J\\u009b\\n':{'dtype':'\\u0007'},'b':1}", ""));
        for (const QStringList& arguments : {QStringList{"ls", "a"}, {"ls", "a", "--json"}, {"cat", "a"}}) {
            const Answer outcome = run(arguments);
            const QString all = outcome.output + outcome.errors;
            QVERIFY(all.contains("[2J\\u009b"));
            QVERIFY(!all.contains(QChar(0x1b)) && !all.contains(QChar(0x9b)) && !all.contains(QChar(7)));
        }
    }

    void a_closed_pipe_is_quiet_and_a_full_output_is_an_error() {
        if (QSysInfo::productType() == "windows") QSKIP("this needs a POSIX shell, or signals");
        write_sparse("a", std::int64_t{1} << 36);
        const Answer closed =
            run({"-c", "{ \"$0\" cat a --json; echo status $? >&2; } | head -c 3", LOUPE_PROGRAM}, "sh");
        QCOMPARE(closed.errors, "status 0\n");
        const Answer full = run({"-c", "ulimit -f 1; exec \"$0\" cat a --json > out", LOUPE_PROGRAM}, "sh");
        QCOMPARE(full.status, 2);
        QVERIFY(full.errors.contains("cannot write to the standard output"));
    }

    void a_termination_signal_leaves_no_litter() {
        if (QSysInfo::productType() == "windows") QSKIP("this needs a POSIX shell, or signals");
        write_sparse("a", std::int64_t{1} << 32);
        const auto before = fs::last_write_time(folder_->path() / "a");
        QProcess process;
        process.setWorkingDirectory(QString::fromStdString(folder_->path().string()));
        process.start(LOUPE_PROGRAM, {"edit", "a", "-e", "x[...] = 1"});
        while (folder_->listing() == "a m" && !process.waitForFinished(1)) {
        }
        process.terminate();
        QVERIFY(process.waitForFinished());
        QCOMPARE(process.exitCode(), SIGTERM);
        QCOMPARE(process.readAllStandardError(), "tensorloupe: cancelled; no file was changed\n");
        QCOMPARE(folder_->listing(), "a m");
        QVERIFY(fs::last_write_time(folder_->path() / "a") == before);
    }

    void hands_anything_else_to_the_window_beside_it() {
        if (QSysInfo::productType() == "windows") QSKIP("this needs a POSIX shell, or signals");
        fs::copy_file(LOUPE_PROGRAM, *folder_ / "tensorloupe");
        const QString copy = QString::fromStdString((*folder_ / "tensorloupe").string());
        QVERIFY(run({"m"}, copy).errors.contains("tensorloupe-window: the window's program is missing"));
        QVERIFY(run({"m", "--help"}, copy).output.contains("export"));
        QVERIFY(run({"--version"}, copy).output.startsWith("tensorloupe 0."));
        QVERIFY(run({"edit", "--help"}, copy).output.contains("--statement"));

        fs::permissions(folder_->write("tensorloupe-window", "#!/bin/sh\nprintf '%s|' \"$@\"\nexit 5\n"),
                        fs::perms::owner_all);
        const Answer outcome = run({"m", "-v", "x[0, 1]"}, copy);
        QCOMPARE(outcome.output, "m|-v|x[0, 1]|");
        QCOMPARE(outcome.status, 5);
    }
};

QTEST_GUILESS_MAIN(CommandTest)
#include "command_test.moc"

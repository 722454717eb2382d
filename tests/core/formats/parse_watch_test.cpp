#include "core/jobs/parse_watch.h"

#include <QTest>

#include "core/document/document.h"
#include "core/document/export.h"
#include "core/source/chunk_cache.h"
#include "core/source/memory_source.h"
#include "tests/support/test_files.h"

using namespace loupe;
using namespace loupe::test;

class ParseWatchTest : public QObject {
    Q_OBJECT

private slots:
    void a_file_that_is_read_through_shows_progress_and_stops_data() {
        QTest::addColumn<QString>("name");
        for (const char* name : {"a.csv", "a.json", "a.pb"}) QTest::newRow(name) << name;
    }

    void a_file_that_is_read_through_shows_progress_and_stops() {
        QFETCH(const QString, name);
        const ScratchFolder folder;
        const auto path = folder / name.toStdString();
        Progress writing;
        export_tensor(MemorySource(noise_tensor({40'000, 8}, DType::Int64)), path, writing);

        Progress progress;
        const ParseWatch watch(progress, static_cast<std::int64_t>(std::filesystem::file_size(path)));
        Document::open(path, OpenOptions{std::make_shared<ChunkCache>()});
        QVERIFY(progress.fraction().value_or(0) > 0.5);

        progress.cancel();
        std::optional<ErrorKind> failure;
        try {
            Document::open(path, OpenOptions{std::make_shared<ChunkCache>()});
        } catch (const Error& error) {
            failure = error.kind();
        }
        QCOMPARE(failure, ErrorKind::Cancelled);
    }

    void progress_only_grows_and_ends_with_the_watch() {
        Progress progress;
        {
            const ParseWatch watch(progress, 100);
            ParseWatch::reach(0);
            QVERIFY(!progress.fraction());
            ParseWatch::reach(50);
            ParseWatch::reach(20);
        }
        ParseWatch::reach(90);
        QCOMPARE(progress.fraction(), 0.5);
    }
};

QTEST_GUILESS_MAIN(ParseWatchTest)
#include "parse_watch_test.moc"

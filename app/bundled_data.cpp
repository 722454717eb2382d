#include "app/bundled_data.h"

#include <QDir>
#include <QFileInfo>
#include <QFontDatabase>

#include <optional>
#include <utility>

namespace loupe::app {
namespace {

std::optional<QDir> bundled_folder() {
#ifdef Q_OS_LINUX
    const QString program = QFileInfo("/proc/self/exe").canonicalFilePath();
    const QDir folder(QDir::cleanPath(program + "/../../share/tensorloupe/bundled"));
    if (!program.isEmpty() && folder.exists()) return folder;
#endif
    return std::nullopt;
}

}  // namespace

void prepare_bundled_data() {
    const std::optional<QDir> folder = bundled_folder();
    if (!folder) return;
    const auto stand_in = [&](const char* variable, const char* system_path, const char* name) {
        if (qEnvironmentVariableIsEmpty(variable) && !QFileInfo::exists(system_path))
            qputenv(variable, QFile::encodeName(folder->filePath(name)));
    };
    stand_in("FONTCONFIG_FILE", "/etc/fonts/fonts.conf", "fonts.conf");
    stand_in("XKB_CONFIG_ROOT", "/usr/share/X11/xkb", "xkb");
    stand_in("XLOCALEDIR", "/usr/share/X11/locale", "locale");
    // These name the plug-ins of another Qt, such as conda's or OpenCV's.
    qunsetenv("QT_PLUGIN_PATH");
    qunsetenv("QT_QPA_PLATFORM_PLUGIN_PATH");
}

void add_bundled_fonts() {
    const std::optional<QDir> folder = bundled_folder();
    if (!folder) return;
    const QDir fonts(folder->filePath("fonts"));
    for (const auto& [family, files] : {std::pair{"Inter", "Inter-*"}, {"JetBrains Mono", "JetBrainsMono-*"}}) {
        if (QFontDatabase::hasFamily(family)) continue;
        for (const QString& name : fonts.entryList({files})) QFontDatabase::addApplicationFont(fonts.filePath(name));
    }
}

}  // namespace loupe::app

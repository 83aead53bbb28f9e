// A private folder for the host compiler's and the loader's files, removed with the object.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string_view>

class TemporaryFolder {
  public:
    TemporaryFolder() {
        std::string name = std::filesystem::temp_directory_path() / "surefft-emulator-XXXXXX";
        if (!mkdtemp(name.data())) {
            throw std::system_error(errno, std::generic_category(), name);
        }
        root = name;
    }

    TemporaryFolder(const TemporaryFolder &) = delete;
    TemporaryFolder &operator=(const TemporaryFolder &) = delete;

    ~TemporaryFolder() {
        std::error_code ignored;
        std::filesystem::remove_all(root, ignored);
    }

    std::string path(const std::string &name) const {
        return root / name;
    }

    // Returns the file's path.
    std::string write(const std::string &name, std::string_view contents) const {
        std::filesystem::create_directories((root / name).parent_path());
        std::ofstream file(root / name, std::ios::binary);
        if (!file.write(contents.data(), std::streamsize(contents.size())).flush()) {
            throw std::system_error(errno, std::generic_category(), path(name));
        }
        return path(name);
    }

    std::string read(const std::string &name) const {
        std::string contents(std::filesystem::file_size(root / name), '\0');
        std::ifstream(root / name, std::ios::binary)
            .read(contents.data(), std::streamsize(contents.size()));
        return contents;
    }

  private:
    std::filesystem::path root;
};

// Assimp is loaded when a mesh first needs it, unless the build links it. Linked, it delays the start of every run.
#include <assimp/cfileio.h>
#include <assimp/cimport.h>
#include <assimp/config.h>
#include <assimp/postprocess.h>
#include <assimp/scene.h>
#include <dlfcn.h>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>
#include <span>

#include "appell/error.h"
#include "report/triangles.h"

namespace appell::report {
namespace {

#ifdef APPELL_ASSIMP_LIBRARY
void* assimp() {
  static void* const handle = dlopen(APPELL_ASSIMP_LIBRARY, RTLD_NOW | RTLD_LOCAL);
  if (handle == nullptr) throw Error("the library Assimp is not installed", "install it");
  return handle;
}
#define ASSIMP(function) reinterpret_cast<decltype(&(function))>(dlsym(assimp(), #function))
#else
#define ASSIMP(function) (&(function))
#endif

/// A file system that holds one file. Assimp's own would open the others that it names.
class OneFile : public aiFileIO {
 public:
  OneFile(std::string name, std::string_view bytes)
      : aiFileIO{open, [](aiFileIO*, aiFile*) {}, nullptr}, name_(std::move(name)), bytes_(bytes) {}

 private:
  struct Stream : aiFile {
    std::string_view bytes;
    std::size_t at = 0;
  };

  static Stream& stream(aiFile* file) { return *static_cast<Stream*>(file); }

  static std::size_t read(aiFile* file, char* to, std::size_t size, std::size_t count) {
    Stream& from = stream(file);
    count = size == 0 ? 0 : std::min(count, (from.bytes.size() - from.at) / size);
    from.at += from.bytes.copy(to, size * count, from.at);
    return count;
  }

  static aiReturn seek(aiFile* file, std::size_t offset, aiOrigin origin) {
    Stream& in = stream(file);
    const std::size_t at = offset + (origin == aiOrigin_SET ? 0 : origin == aiOrigin_CUR ? in.at : in.bytes.size());
    if (at > in.bytes.size()) return aiReturn_FAILURE;
    in.at = at;
    return aiReturn_SUCCESS;
  }

  static aiFile* open(aiFileIO* system, const char* name, const char* /*mode*/) {
    auto& self = *static_cast<OneFile*>(system);
    if (name != self.name_) return nullptr;
    const auto tell = [](aiFile* file) { return stream(file).at; };
    const auto size = [](aiFile* file) { return stream(file).bytes.size(); };
    return &self.streams_.emplace_back(Stream{{read, nullptr, tell, size, seek, nullptr, nullptr}, self.bytes_});
  }

  std::string name_;
  std::string_view bytes_;
  std::list<Stream> streams_;
};

}  // namespace

std::vector<float> collada_corners(std::string_view bytes) {
  static std::mutex mutex;  // Assimp's C interface keeps its last error in a global
  const std::scoped_lock lock(mutex);
  const std::unique_ptr<aiPropertyStore, void (*)(aiPropertyStore*)> options(ASSIMP(aiCreatePropertyStore)(),
                                                                             ASSIMP(aiReleasePropertyStore));
  for (const char* option : {AI_CONFIG_IMPORT_COLLADA_IGNORE_UP_DIRECTION, AI_CONFIG_IMPORT_NO_SKELETON_MESHES})
    ASSIMP(aiSetImportPropertyInteger)(options.get(), option, 1);
  const std::string only = "mesh.dae";
  OneFile files(only, bytes);
  constexpr unsigned steps = aiProcess_ValidateDataStructure | aiProcess_Triangulate | aiProcess_PreTransformVertices;
  const std::unique_ptr<const aiScene, void (*)(const aiScene*)> scene(
      ASSIMP(aiImportFileExWithProperties)(only.c_str(), steps, &files, options.get()), ASSIMP(aiReleaseImport));
  std::vector<float> corners;
  for (const aiMesh* mesh : scene ? std::span(scene->mMeshes, scene->mNumMeshes) : std::span<aiMesh*>()) {
    for (const aiFace& face : std::span(mesh->mFaces, mesh->mNumFaces)) {
      if (face.mNumIndices != 3) continue;
      for (const unsigned index : std::span(face.mIndices, 3)) {
        const aiVector3D& corner = mesh->mVertices[index];
        corners.insert(corners.end(), {corner.x, corner.y, corner.z});
      }
    }
  }
  return corners;
}

}  // namespace appell::report

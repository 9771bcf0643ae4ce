// The meshes of a URDF: which files are found, and what of them reaches a page.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "report/page_scene.h"
#include "report/triangles.h"
#include "support.h"

namespace appell::test {
namespace {

namespace fs = std::filesystem;

/// One triangle, which its size tells from others.
std::string text_stl(int size) {
  return fmt::format(
      "solid secret\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex {} 0 0\nvertex 0 1 2\nendloop\nendfacet\n"
      "endsolid secret\n",
      size);
}

std::vector<float> corners_of_size(float size) { return {0, 0, 0, size, 0, 0, 0, 1, 2}; }

class RobotMeshes : public testing::Test {
 protected:
  void write(const std::string& name, const std::string& text) const {
    fs::create_directories((here.path / name).parent_path());
    here.write(name, text);
  }

  void write_package(const std::string& folder, const std::string& name, int size) const {
    write(folder + "/package.xml",
          "<?xml version='1.0'?>\n<package format='3'><name>\n " + name + "\n</name></package>");
    write(folder + "/meshes/base.stl", text_stl(size));
  }

  void write_robot(const std::string& mesh) const {
    write("arm/urdf/r.urdf",
          "<robot><link name='o'/><link name='a'><inertial><mass value='1'/><inertia ixx='1' iyy='1' izz='1'/>"
          "</inertial><visual><geometry><mesh filename='" +
              mesh +
              "'/></geometry></visual></link>"
              "<joint name='j' type='spherical'><parent link='o'/><child link='a'/></joint></robot>");
  }

  /// The data in the page of a robot that draws this mesh.
  [[nodiscard]] nlohmann::json page(const std::string& mesh, const std::string& environment = "") const {
    write_robot(mesh);
    const Scratch::Result run = here.run("export ROS_PACKAGE_PATH= AMENT_PREFIX_PATH= " + environment +
                                         "; appell simulate arm/urdf/r.urdf --until 0.1 -o r.html");
    EXPECT_EQ(run.status, 0) << run.err;
    const std::string html = contents(here.path / "r.html"), mark = R"(id="data">)";
    const std::size_t start = html.rfind(mark) + mark.size();
    return nlohmann::json::parse(html.substr(start, html.find('<', start) - start));
  }

  void expect_drawn(const std::string& mesh, float size, const std::string& environment = "") const {
    const nlohmann::json scene = page(mesh, environment)["scene"];
    EXPECT_EQ(scene["meshes"], nlohmann::json::array({report::base64(corners_of_size(size))})) << mesh;
    EXPECT_EQ(scene["shapes"][0]["mesh"], 0);
  }

  void expect_only_a_note(const std::string& mesh) const {
    const nlohmann::json data = page(mesh);
    EXPECT_TRUE(data["scene"]["meshes"].empty()) << mesh;
    EXPECT_TRUE(mentions(data["notes"].dump(), {"not drawn", fs::path(mesh).filename()}));
    EXPECT_FALSE(mentions(data.dump(), {"secret"}));
  }

  const Scratch here;
};

TEST_F(RobotMeshes, ThePackageThatIsNamedIsSoughtAtAnyDepth) {
  write_package("arm", "arm_description", 1);
  write_package("ws/src/repo/deep/gripper", "hand", 2);
  write_package("ws/src/hand", "not_the_hand", 3);
  write_package("install/share/hand", "hand", 4);
  write_package("leg", "leg", 5);
  fs::create_directory_symlink("..", here.path / "ws/src/loop");
  expect_drawn("package://hand/meshes/base.stl", 2, "ROS_PACKAGE_PATH=nowhere:ws/src");
  expect_drawn("package://hand/meshes/base.stl", 4, "AMENT_PREFIX_PATH=install");
  expect_drawn("package://arm_description/meshes/base.stl", 1);
  expect_drawn("package://leg/meshes/base.stl", 5);
  expect_drawn("../meshes/base.stl", 1);
  expect_only_a_note("package://hand/meshes/base.stl");
  fs::remove(here.path / "arm/package.xml");
  expect_drawn("../meshes/base.stl", 1);
  expect_drawn("package://arm_description/meshes/base.stl", 1);
}

TEST_F(RobotMeshes, NothingOutsideTheModelsFolderOrPackageReachesThePage) {
  write_package("arm", "arm", 1);
  write("private.stl", text_stl(2));
  write("papers/private.stl", text_stl(2));
  write("arm/notes.txt", "solid secret\nmy secret\n");
  fs::create_directory(here.path / "arm/urdf");
  fs::create_symlink("../../private.stl", here.path / "arm/urdf/out.stl");
  fs::create_directory_symlink("../papers", here.path / "arm/linked");
  for (const char* name : {"text.stl", "text.obj", "text.dae"})
    fs::create_symlink("../notes.txt", here.path / "arm/urdf" / name);
  const std::string absolute = here.path / "private.stl";
  for (const std::string& mesh :
       Settings{"../../private.stl", absolute, "file://" + absolute, "out.stl", "../linked/private.stl", "text.stl",
                "text.obj", "text.dae", "../notes.txt", "package://arm/../private.stl", "package://papers/private.stl"})
    expect_only_a_note(mesh);
  fs::remove(here.path / "arm/package.xml");
  for (const char* mesh : {"../../private.stl", "package://papers/private.stl", "package://any/private.stl"})
    expect_only_a_note(mesh);
}

TEST_F(RobotMeshes, AMeshIsAnInputButIsReadOnlyForAPage) {
  write_package("arm", "arm", 1);
  write_robot("../meshes/base.stl");
  EXPECT_EQ(here.run("appell simulate arm/urdf/r.urdf --until 1 -o arm/meshes/base.stl").status, 2);
  EXPECT_EQ(contents(here.path / "arm/meshes/base.stl"), text_stl(1));
  LoadOptions options;
  options.files = [](const FileRequest& request) {
    EXPECT_TRUE(request.path.ends_with("r.urdf")) << request.path;
    return read_from_disk(request);
  };
  EXPECT_TRUE(mentions(Model::load(here.path / "arm/urdf/r.urdf", options).data_files().back(), {"base.stl"}));
}

TEST(Triangles, EachFormatGivesItsCornersAlone) {
  const std::vector<float> corners = corners_of_size(3);
  std::string binary = "secret" + std::string(74, ' ') + std::string("\1\0\0\0", 4) + std::string(12, 0);
  binary.append(reinterpret_cast<const char*>(corners.data()), corners.size() * sizeof(float)).append(2, 0);
  EXPECT_EQ(report::read_triangles("a.STL", binary), corners);
  EXPECT_EQ(report::read_triangles("a.stl", text_stl(3)), corners);
  EXPECT_EQ(report::read_triangles("a.obj",
                                   "# secret\nmtllib a.mtl\nv 0 0 0\nv 3 0 0\nv 0 1 2\nusemtl red\nf 1 2 3\nl 1 2\n"),
            corners);
  EXPECT_EQ(report::read_triangles("a.obj", "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n").size(), 18U);
  // In units of half a metre, and shifted by its node.
  EXPECT_EQ(report::read_triangles("a.dae", R"(<?xml version="1.0"?>
<COLLADA xmlns="http://www.collada.org/2005/11/COLLADASchema" version="1.4.1">
<asset><unit meter="0.5"/><up_axis>Z_UP</up_axis></asset>
<library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="f" count="9">-1 0 0 5 0 0 -1 2 4</float_array><technique_common>
<accessor source="#f" count="3" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="1"><input semantic="VERTEX" source="#v" offset="0"/><p>0 1 2</p></triangles>
</mesh></geometry></library_geometries>
<library_visual_scenes><visual_scene id="w"><node id="n"><translate>1 0 0</translate><instance_geometry url="#g"/></node>
</visual_scene></library_visual_scenes><scene><instance_visual_scene url="#w"/></scene></COLLADA>)"),
            corners);
  EXPECT_TRUE(mentions(error_of([&] { report::read_triangles("a.stl", binary.substr(0, 100)); }), {"no sound"}));
  EXPECT_TRUE(mentions(error_of([] { report::read_triangles("a.obj", "v 0 0 0\nf 1 2 9\n"); }), {"no sound"}));
}

}  // namespace
}  // namespace appell::test

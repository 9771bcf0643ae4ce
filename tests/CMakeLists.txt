find_package(GTest REQUIRED)
include(GoogleTest)

set(APPELL_TEST_FILES *_test.cpp CACHE STRING "The files of tests to build")
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${APPELL_TEST_FILES} support.cpp)
add_executable(appell_tests ${sources})
target_include_directories(appell_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
target_compile_options(appell_tests PRIVATE -O0)  # the tests' own code builds in half the time
target_link_libraries(appell_tests PRIVATE appell_static GTest::gtest_main Eigen3::Eigen fmt::fmt nlohmann_json::nlohmann_json)
set_source_files_properties(support.cpp PROPERTIES COMPILE_DEFINITIONS
                            "APPELL_ROOT=\"${PROJECT_SOURCE_DIR}\";APPELL_PROGRAM=\"$<TARGET_FILE:appell_program>\"")
set_source_files_properties(flexible/solid_test.cpp PROPERTIES COMPILE_DEFINITIONS APPELL_HAS_CHOLMOD=$<TARGET_EXISTS:appell_cholmod>)
add_dependencies(appell_tests appell_program)
gtest_discover_tests(appell_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES PROPERTIES TIMEOUT 400)

add_test(NAME Install.AnotherProjectFindsAndUsesThePackage
         COMMAND ${CMAKE_COMMAND} -DBUILD=${PROJECT_BINARY_DIR} -DCOMPILER=${CMAKE_CXX_COMPILER}
                 "-DFLAGS=${CMAKE_CXX_FLAGS}" "-DGENERATOR=${CMAKE_GENERATOR}" -P ${CMAKE_CURRENT_SOURCE_DIR}/consumer/run.cmake)

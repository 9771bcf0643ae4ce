# The libraries of the build for WebAssembly, which scripts/studio_libraries.py has left in APPELL_WEB_LIBRARIES.
function(appell_web_library target)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${APPELL_WEB_LIBRARIES}/include)
  list(TRANSFORM ARGN REPLACE ".+" ${APPELL_WEB_LIBRARIES}/lib/lib\\0.a)
  target_link_libraries(${target} INTERFACE ${ARGN})
endfunction()

foreach(target Threads::Threads fmt::fmt Eigen3::Eigen nlohmann_json::nlohmann_json FastFloat::fast_float CLI11::CLI11
               appell_spectra appell_xxhash appell_minizip appell_tinyobjloader)
  appell_web_library(${target})
endforeach()
target_compile_definitions(fmt::fmt INTERFACE FMT_HEADER_ONLY FMT_CONSTEVAL=)  # this fmt's check predates this Clang
target_compile_definitions(appell_xxhash INTERFACE XXH_INLINE_ALL)
appell_web_library(appell_flint flint mpfr)
appell_web_library(appell_gmp gmp)
appell_web_library(appell_icuuc icu)
appell_web_library(appell_pugixml pugixml)

find_program(NPM npm REQUIRED)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)  # a layer at a time, since most of Clang's time goes into the headers' templates
add_compile_options(-fwasm-exceptions -sSUPPORT_LONGJMP=0)

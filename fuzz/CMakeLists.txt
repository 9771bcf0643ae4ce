# The fuzz targets, which scripts/fuzz builds and runs. Any other build only lists them, for clang-tidy.
foreach(name target model options csv urdf mesh surface cache)
  add_library(fuzz_${name}_code OBJECT EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz_${name}_code PRIVATE appell_language)
  if(APPELL_FUZZ AND NOT name STREQUAL "target")
    add_executable(fuzz_${name})
    target_link_libraries(fuzz_${name} PRIVATE fuzz_${name}_code fuzz_target_code appell_readers -fsanitize=fuzzer)
  endif()
endforeach()

if(APPELL_FUZZ)
  add_library(appell_readers STATIC)
  target_link_libraries(appell_readers PRIVATE appell_text appell_algebra appell_model appell_flexible appell_language)
endif()

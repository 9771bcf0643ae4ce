# Builds page/ with npm, in a copy under the build folder, and sets `page_file` to the result.

set(page_file ${PROJECT_BINARY_DIR}/page.html)
if(NOT APPELL_PAGE)
  set(page_file ${PROJECT_BINARY_DIR}/no_page.html)
  file(CONFIGURE OUTPUT ${page_file} CONTENT "")
  return()
endif()

set(source ${PROJECT_SOURCE_DIR}/page)
set(copy ${PROJECT_BINARY_DIR}/web/page)
set(packages ${source}/package.json ${source}/package-lock.json)
file(GLOB parts CONFIGURE_DEPENDS ${source}/src/* ${PROJECT_SOURCE_DIR}/editors/*)
file(MAKE_DIRECTORY ${copy})
add_custom_command(OUTPUT ${copy}/installed DEPENDS ${packages} WORKING_DIRECTORY ${copy} VERBATIM
                   COMMENT "Installing the page's libraries from npm"
                   COMMAND ${CMAKE_COMMAND} -E copy ${packages} .
                   COMMAND ${NPM} ci --omit=dev --ignore-scripts --no-audit --no-fund --loglevel=error
                   COMMAND ${CMAKE_COMMAND} -E touch installed)
add_custom_command(OUTPUT ${page_file} DEPENDS ${copy}/installed ${source}/build.js ${source}/bundle.js ${parts} WORKING_DIRECTORY ${copy} VERBATIM
                   COMMENT "Building the page"
                   COMMAND ${CMAKE_COMMAND} -E copy ${source}/build.js ${source}/bundle.js .
                   COMMAND ${CMAKE_COMMAND} -E copy_directory ${source}/src src
                   COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/editors ../editors
                   COMMAND ${NPM} run --silent build -- ${page_file})

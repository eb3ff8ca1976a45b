/* A study's notes as HTML. */
#include <cmark.h>
#include <lauxlib.h>
#include <stdlib.h>

/* cmark would drop raw HTML, and with it a phrase such as "<a, b>". It is shown as it was typed. */
static void show_html_as_text(cmark_node *document) {
    cmark_iter *walk = cmark_iter_new(document);
    while (cmark_iter_next(walk) != CMARK_EVENT_DONE) {
        cmark_node *node = cmark_iter_get_node(walk);
        cmark_node_type type = cmark_node_get_type(node);
        if (type != CMARK_NODE_HTML_INLINE && type != CMARK_NODE_HTML_BLOCK) continue;
        cmark_node *text =
            cmark_node_new(type == CMARK_NODE_HTML_BLOCK ? CMARK_NODE_CODE_BLOCK : CMARK_NODE_TEXT);
        cmark_node_set_literal(text, cmark_node_get_literal(node));
        cmark_node_replace(node, text);
        cmark_node_free(node);
    }
    cmark_iter_free(walk);
}

static int markdown_to_html(lua_State *L) {
    size_t size;
    const char *text = luaL_checklstring(L, 1, &size);
    cmark_node *document = cmark_parse_document(text, size, CMARK_OPT_VALIDATE_UTF8);
    show_html_as_text(document);
    char *html = cmark_render_html(document, CMARK_OPT_DEFAULT); /* which also drops javascript: links */
    cmark_node_free(document);
    lua_pushstring(L, html);
    free(html);
    return 1;
}

int luaopen_vm_native_markdown(lua_State *L) {
    static const luaL_Reg functions[] = {{"to_html", markdown_to_html}, {nullptr, nullptr}};
    luaL_newlib(L, functions);
    return 1;
}

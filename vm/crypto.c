/* SHA-256 and Base64. libcrypto is opened when this module loads, so that plain scripts do not wait for it.
 */
#include <dlfcn.h>
#include <limits.h>
#include <openssl/evp.h>
#include <openssl/sha.h>

#include "bindings/error.h"

static typeof(&SHA256) sha256;
static typeof(&EVP_EncodeBlock) encode_block;

/* sha256(bytes), in hexadecimal. */
static int crypto_sha256(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    unsigned char digest[SHA256_DIGEST_LENGTH];
    char text[2 * sizeof digest];
    if (!sha256((const unsigned char *)bytes, size, digest)) cs_raise(L, "libcrypto cannot compute SHA-256");
    for (size_t i = 0; i < sizeof text; i++)
        text[i] = "0123456789abcdef"[digest[i / 2] >> (i % 2 ? 0 : 4) & 15];
    lua_pushlstring(L, text, sizeof text);
    return 1;
}

static int crypto_base64(lua_State *L) {
    size_t size;
    const char *bytes = luaL_checklstring(L, 1, &size);
    luaL_argcheck(L, size < INT_MAX / 2, 1, "too long");
    luaL_Buffer buffer;
    unsigned char *text = (unsigned char *)luaL_buffinitsize(L, &buffer, (size + 2) / 3 * 4 + 1);
    luaL_pushresultsize(&buffer, encode_block(text, (const unsigned char *)bytes, (int)size));
    return 1;
}

int luaopen_vm_native_crypto(lua_State *L) {
    static const luaL_Reg functions[] = {
        {"sha256", crypto_sha256}, {"base64", crypto_base64}, {nullptr, nullptr}};
    void *library = dlopen("libcrypto.so." OPENSSL_MSTR(OPENSSL_SHLIB_VERSION), RTLD_LAZY);
    if (!library || !(sha256 = dlsym(library, "SHA256")) ||
        !(encode_block = dlsym(library, "EVP_EncodeBlock")))
        cs_raise(L, "cannot load libcrypto: %s", dlerror());
    luaL_newlib(L, functions);
    return 1;
}

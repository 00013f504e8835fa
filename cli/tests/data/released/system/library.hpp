#define FROM_SYSTEM 1

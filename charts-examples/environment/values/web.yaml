message: Welcome to the shop
